package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/locum/locum/internal/util/text"
)

// This file finds the checks of Deno, Ruby and PHP projects.

// junitReport is where a detected runner is asked to write the results of its tests.
const junitReport = buildFolder + "/junit.xml"

// readJSON returns the object in one of f's files, which may have comments. It is empty if there is no such file.
func (f folder) readJSON(file string) (map[string]any, error) {
	content, err := f.read(file)
	if content == "" {
		return nil, err
	}
	var object map[string]any
	plain, err := hujson.Standardize([]byte(content))
	if err == nil {
		err = json.Unmarshal(plain, &object)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.shown(file), err)
	}
	return object, nil
}

// member returns the object under a key, or an empty one.
func member(object map[string]any, key string) map[string]any {
	inner, _ := object[key].(map[string]any)
	return inner
}

func denoFile(f folder) string { return f.first("deno.json", "deno.jsonc") }

func detectDeno(f folder) (finding, error) {
	config, err := f.readJSON(denoFile(f))
	if err != nil {
		return finding{}, err
	}
	if member(config, "tasks")["test"] != nil {
		return found("deno task test", f.shown(denoFile(f))+" has a test task"), nil
	}
	// The sandbox already confines the tests, and nothing says which permissions they need.
	command := "deno test --allow-all --permit-no-files --junit-path=" + junitReport
	return found(command, f.shown(denoFile(f))+" makes this a Deno project"), nil
}

// rubyMarkers are the files of a Ruby project that may have tests.
const rubyMarkers = "Gemfile .rspec Rakefile rakefile Rakefile.rb"

// rakeTests are the Rake tasks that run tests, with the ways to define each.
var rakeTests = []struct {
	name       string
	definition func() *regexp.Regexp
}{
	{"test", text.Pattern(`(?m)TestTask\.(new|create)\b[ (]*($|[{)#]|do\b|[:"']test\b)|^\s*task[ (]+[:"']?test\b`)},
	{"spec", text.Pattern(`(?m)TestTask\.(new|create)[ (]+[:"']spec\b|^\s*task[ (]+[:"']?spec\b`)},
}

func detectRuby(f folder) (finding, error) {
	gemfile, err := f.read("Gemfile")
	if err != nil {
		return finding{}, err
	}
	if f.has(".rspec") {
		return bundled(f, "rspec", f.shown(".rspec")+" configures RSpec"), nil
	}
	if f.hasFolder("spec") && strings.Contains(gemfile+f.peek("Gemfile.lock")+gemspec(f), "rspec") {
		return bundled(f, "rspec", f.shown("spec")+" belongs to a project that uses RSpec"), nil
	}
	if f.has("bin/rails") && f.hasFolder("test") {
		return found("bundle exec rails test", f.shown("bin/rails")+" makes this a Rails project"), nil
	}
	rakefile := f.first("Rakefile", "rakefile", "Rakefile.rb")
	tasks, err := f.read(rakefile)
	for _, task := range rakeTests {
		if task.definition().MatchString(tasks) {
			return bundled(f, "rake "+task.name, f.shown(rakefile)+" has a "+task.name+" task"), nil
		}
	}
	return finding{}, err
}

// bundled runs a Ruby program through Bundler, if the user does. Bundler leaves a lockfile wherever it has worked,
// and without one it may well refuse to start, for want of a gem that the tests never load.
func bundled(f folder, command, reason string) finding {
	plain := found(command, reason)
	home, hasGemfile := nearest(f, "Gemfile")
	isInUse := home.has("Gemfile.lock") || home.userHas("Gemfile.lock")
	if hasGemfile && (isInUse || !f.installed(plain.needs)) {
		return found("bundle exec "+command, reason)
	}
	return plain
}

func gemspec(f folder) string {
	if files := f.withEnding(".gemspec"); len(files) > 0 {
		return f.peek(files[0])
	}
	return ""
}

func detectComposer(f folder) (finding, error) {
	manifest, err := f.readJSON("composer.json")
	if err != nil {
		return finding{}, err
	}
	result := composerTests(f, manifest)
	if needsComposerInstall(manifest) && !f.has("vendor/autoload.php") {
		result.lacks = notInstalled(f, "composer.json", "composer install")
	}
	return result, nil
}

func composerTests(f folder, manifest map[string]any) finding {
	if member(manifest, "scripts")["test"] != nil {
		return found("composer test", f.shown("composer.json")+" has a test script")
	}
	config := f.first("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	if config == "" {
		return finding{}
	}
	reason := f.shown(config) + " configures PHPUnit"
	const options = " --do-not-cache-result --log-junit " + junitReport
	tools := member(manifest, "require-dev")
	runner := "phpunit"
	if tools["pestphp/pest"] != nil {
		runner = "pest"
	}
	programs, _ := member(manifest, "config")["bin-dir"].(string)
	own := path.Join(cmp.Or(programs, "vendor/bin"), runner)
	withOwn := found("php "+text.ShellWord(own)+options, reason)
	if f.has(own) {
		return withOwn
	}
	// Someone who has installed the project without its runner uses the one on PATH.
	isDeclared := tools["phpunit/phpunit"] != nil || runner == "pest"
	if !isDeclared || (f.has("vendor/autoload.php") && f.installed(runner)) {
		return found(runner+options, reason)
	}
	withOwn.lacks = notInstalled(f, "composer.json", "composer install")
	return withOwn
}

// needsComposerInstall reports whether a project has packages, or an autoloader, that only an install provides.
func needsComposerInstall(manifest map[string]any) bool {
	for name := range member(manifest, "require") {
		if strings.Contains(name, "/") {
			return true
		}
	}
	return len(member(manifest, "require-dev"))+len(member(manifest, "autoload")) > 0
}

// notInstalled words what a check lacks when nobody has installed a manifest's dependencies.
func notInstalled(f folder, manifest, command string) string {
	return "the dependencies of " + f.shown(manifest) + " are not installed: run " + Check{Command: command, Dir: f.dir}.Label()
}
