package godot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/locum/locum/integrations/godot/probe"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// The defaults and limits of a Request.
const (
	DefaultFrames = 120
	CheckTime     = 2 * time.Minute
	GameTime      = 15 * time.Minute

	frameLimit = 1_000_000
	argsLimit  = 64 << 10
	// reportEvery is how often a watcher hears of a running Godot.
	reportEvery = 200 * time.Millisecond
)

// Request asks for a headless check, or with Play for the game.
type Request struct {
	Dir string
	// Scene replaces the main scene.
	Scene string
	// Args are for the game, never for the engine.
	Args []string
	Play bool
	// Frames and Timeout have defaults.
	Frames  int
	Timeout time.Duration
}

// Validate refuses what no Godot could be given.
func (r Request) Validate() error {
	switch all := strings.Join(r.Args, " "); {
	case r.Frames < 0 || r.Frames > frameLimit:
		return fmt.Errorf("frames takes 1 to %d, not %d", frameLimit, r.Frames)
	case r.Timeout < 0:
		return errors.New("a time limit cannot be negative")
	case len(all) > argsLimit || strings.Contains(all, "\x00"):
		return fmt.Errorf("the game's arguments must be text of at most %d KiB: put more in a file of the project", argsLimit>>10)
	}
	return nil
}

// job is one request at work.
type job struct {
	Request
	project  Project
	launcher launch.Launcher
	program  string
	version  Version
	// temp holds the probe and the game's user:// data.
	temp   string
	log    Log
	report Report
	watch  func(Report)
}

// Run carries out req in the project at req.Dir itself, which must be a copy. It calls watch now and then until Godot ends.
func Run(ctx context.Context, l launch.Launcher, req Request, watch func(Report)) Report {
	req.Frames = cmp.Or(req.Frames, DefaultFrames)
	j := &job{Request: req, launcher: l, watch: watch}
	final, err := j.run(ctx)
	switch {
	case ctx.Err() != nil:
		return j.soFar().In(Stopped, "Godot was stopped")
	case err != nil:
		return j.soFar().In(Failed, "%v", err)
	}
	return final
}

func (j *job) run(ctx context.Context) (_ Report, err error) {
	if err := j.settle(ctx); err != nil {
		return Report{}, err
	}
	found, err := j.project.survey()
	if err != nil {
		return Report{}, fmt.Errorf("list the project's files: %w", err)
	}
	if j.temp, err = os.MkdirTemp("", "locum-godot-"); err != nil {
		return Report{}, err
	}
	defer func() { _ = dirs.Remove(j.temp) }() // the workspace's temporary folder goes in any case
	// Godot 4 also learns class names by importing.
	if found.assets || j.version.Major > 3 {
		defer j.project.tidier(found)()
		if err := j.importAssets(ctx); err != nil {
			return Report{}, err
		}
	}
	if j.Play {
		return j.play(ctx)
	}
	return j.check(ctx, found)
}

// settle finds the project, its Godot and its scene.
func (j *job) settle(ctx context.Context) (err error) {
	if j.project, err = Open(j.Dir); err != nil {
		return err
	}
	program, err := j.project.Offered()
	if err != nil {
		return err
	}
	j.program = program.Path
	if j.version, err = j.project.Version(ctx, j.launcher, j.program); err != nil {
		return err
	}
	j.report.Godot = j.version.Text
	if j.report.Scene, err = j.project.Scene(j.Scene); err != nil || j.version.Major > 3 || len(j.Args) == 0 {
		return err
	}
	// Godot 3 reads on past "--", and takes a bare word for a scene.
	help, err := ask(ctx, j.launcher, j.program, "--help")
	own := strings.Fields(help)
	for _, arg := range j.Args {
		if !strings.HasPrefix(arg, "--") || slices.Contains(own, arg) || strings.HasSuffix(arg, ProjectFile) {
			return fmt.Errorf("the argument %q would go to Godot 3 itself: give the game's own as --name or --name=value", text.Line(arg, 80))
		}
	}
	return err
}

// game returns the arguments that start the scene.
func (j *job) game(flags ...string) []string {
	// Beside a script, Godot 3 starts no scene unless it is named.
	if j.Scene != "" || j.version.Major == 3 {
		flags = append(flags, j.report.Scene)
	}
	if len(j.Args) > 0 {
		flags = slices.Concat(flags, []string{"--"}, j.Args)
	}
	return flags
}

func (j *job) play(ctx context.Context) (Report, error) {
	limit := cmp.Or(j.Timeout, GameTime)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	code, err := j.execute(ctx, &j.log, j.game(), func() Report { return j.soFar().In(Running, "%s is running", j.report.Scene) })
	if ctx.Err() != nil {
		return j.soFar().In(Expired, "the game was ended at its time limit of %s", limit), nil
	}
	return j.ended(code, "the game exited by itself"), err
}

func (j *job) check(ctx context.Context, found files) (Report, error) {
	script, err := j.writeProbe(found)
	if err != nil {
		return Report{}, err
	}
	// With a fixed step, frames take no real time and timers still fire.
	steps := [][]string{j.game("--fixed-fps", "60", "--script", script)}
	if j.version.Major > 3 {
		steps = [][]string{{"--script", script}, j.game("--fixed-fps", "60", "--quit-after", strconv.Itoa(j.Frames))}
	}
	limit := cmp.Or(j.Timeout, CheckTime)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	code := 0
	for _, args := range steps {
		if code == 0 && err == nil {
			code, err = j.execute(ctx, &j.log, args, nil)
		}
	}
	if ctx.Err() != nil {
		return j.soFar().In(Hung, "Godot had not finished %s after %s: look for an endless loop, or raise --timeout", text.Count(j.Frames, "frame"), limit), nil
	}
	if r := j.ended(code, ""); r.OK && err == nil && !j.log.probed {
		return r.In(Failed, "Godot's errors cannot be seen, so nothing was checked: turn run/disable_stderr off in %s, or set it for releases only", ProjectFile), nil
	}
	return j.ended(code, fmt.Sprintf("Godot %s loaded %s and %s, and ran %s for up to %s", j.version.Text,
		text.Count(len(found.scripts), "script"), text.Count(len(found.scenes), "scene"), j.report.Scene, text.Count(j.Frames, "frame"))), err
}

func (j *job) writeProbe(found files) (string, error) {
	paths := []string{}
	for _, path := range slices.Concat(found.scripts, found.scenes, found.resources) {
		paths = append(paths, "res://"+path)
	}
	plan, err := json.Marshal(map[string]any{"files": paths, "frames": j.Frames})
	script, source := filepath.Join(j.temp, "probe.gd"), probe.Godot4
	if j.version.Major == 3 {
		source = probe.Godot3
	}
	return script, errors.Join(err, os.WriteFile(script, source, 0o600), os.WriteFile(filepath.Join(j.temp, "plan.json"), plan, 0o600))
}

// execute runs Godot once. Only the game itself has progress to give the watcher, and may have a window.
func (j *job) execute(ctx context.Context, log *Log, args []string, progress func() Report) (int, error) {
	flags := []string{"--path", j.project.Root, "--audio-driver", "Dummy"}
	window := progress != nil && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	if j.version.Major > 3 && !window {
		flags = append(flags, "--headless")
	}
	env := []string{"XDG_DATA_HOME=" + j.temp, "XDG_CONFIG_HOME=" + j.temp, "XDG_CACHE_HOME=" + j.temp}
	if runtime.GOOS == "darwin" {
		env = append(env, "HOME="+j.temp)
	}
	process, err := j.launcher.Start(ctx, launch.Command{Path: j.program, Args: append(flags, args...), Env: env, Stdout: log, Stderr: log})
	if err != nil {
		return 0, fmt.Errorf("start Godot: %w", err)
	}
	var code int
	done := make(chan struct{})
	go func() {
		defer close(done)
		code, err = process.Wait()
		log.Flush()
	}()
	for ticks := time.Tick(reportEvery); ; {
		select {
		case <-done:
			return code, err
		case <-ticks:
			if progress != nil {
				j.watch(progress())
			}
		}
	}
}

func (j *job) soFar() Report {
	r := j.report
	r.Errors, r.Warnings = j.log.Issues()
	r.Output = j.log.Output()
	return r
}

// ended is the report on a Godot that ended with code. The summary is for 0.
func (j *job) ended(code int, summary string) Report {
	r := j.soFar()
	r.ExitCode = code
	switch signal := syscall.Signal(code - 128); {
	case code == 0:
		return r.In(Exited, "%s", summary)
	case strings.Contains(r.Output, "Display is not available"):
		return r.In(Failed, "this Godot needs a display, and has none: name a server or headless build of it with %s", Variable)
	case signal > 0 && signal < 32:
		return r.In(Crashed, "Godot crashed (%v)", signal)
	}
	return r.In(Exited, "Godot exited with code %d", code)
}
