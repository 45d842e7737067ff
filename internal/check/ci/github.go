package ci

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/text"
)

type workflow struct {
	On       any       `yaml:"on"`
	Defaults defaults  `yaml:"defaults"`
	Jobs     yaml.Node `yaml:"jobs"`
}

type defaults struct {
	Run struct {
		Dir   string `yaml:"working-directory"`
		Shell string `yaml:"shell"`
	} `yaml:"run"`
}

type gitHubJob struct {
	RunsOn      any      `yaml:"runs-on"`
	Environment any      `yaml:"environment"`
	MayFail     any      `yaml:"continue-on-error"`
	Defaults    defaults `yaml:"defaults"`
	Steps       []struct {
		Run     string `yaml:"run"`
		Dir     string `yaml:"working-directory"`
		Shell   string `yaml:"shell"`
		MayFail any    `yaml:"continue-on-error"`
	} `yaml:"steps"`
}

var (
	changeEvent = text.Pattern(`\b(push|pull_request(_target)?|merge_group|workflow_call)\b`)
	expression  = text.Pattern(`(?s)\$\{\{.*?\}\}`)
	posixShell  = text.Pattern(`^$|^(ba)?sh\b`)
)

// parseGitHub returns the commands of a workflow that runs on changes, without the jobs that deploy or need Windows.
func parseGitHub(file, source string) ([]Command, error) {
	var w workflow
	if err := yaml.Unmarshal([]byte(source), &w); err != nil {
		return nil, err
	}
	if !changeEvent().MatchString(fmt.Sprint(w.On)) {
		return nil, nil
	}
	var commands []Command
	_, jobs := entries(&w.Jobs)
	for _, node := range jobs {
		var job gitHubJob
		if err := node.Load(&job); err != nil {
			return nil, err
		}
		if job.Environment != nil || strings.HasPrefix(fmt.Sprint(job.RunsOn), "windows") {
			continue
		}
		for _, step := range job.Steps {
			dir := cmp.Or(step.Dir, job.Defaults.Run.Dir, w.Defaults.Run.Dir, ".")
			shell := cmp.Or(step.Shell, job.Defaults.Run.Shell, w.Defaults.Run.Shell)
			if step.Run == "" || !posixShell().MatchString(shell) {
				continue
			}
			s := script{file: file, dir: strings.Replace(dir, "${{ github.workspace }}", ".", 1)}
			s.read(expression().ReplaceAllLiteralString(step.Run, "${EXPRESSION}"), !isOn(job.MayFail) && !isOn(step.MayFail))
			commands = append(commands, s.commands...)
		}
	}
	return commands, nil
}
