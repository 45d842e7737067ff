package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// This file finds the checks of build systems. A module that only builds as part of a larger project has none of its own.

const gradleFiles = "settings.gradle settings.gradle.kts build.gradle build.gradle.kts"

func detectMaven(f folder) (finding, error) {
	if _, err := f.read("pom.xml"); err != nil {
		return finding{}, err
	}
	if isMavenModule(f) || (f.first(strings.Fields(gradleFiles)...) != "" && f.ciPrefers("gradle gradlew", "mvn mvnw")) {
		return finding{}, nil
	}
	return wrapped(f, "mvnw", "mvn", "-B test", f.shown("pom.xml")+" makes this a Maven project"), nil
}

var mavenModule = text.Pattern(`<(?:module|subproject)>\s*([^<\s]+)\s*<`)

func isMavenModule(f folder) bool {
	for outer := range f.upwards() {
		for _, match := range mavenModule().FindAllStringSubmatch(outer.peek("pom.xml"), -1) {
			if outer.dir != f.dir && outer.name(strings.TrimSuffix(match[1], "/pom.xml")) == f.dir {
				return true
			}
		}
	}
	return false
}

func detectGradle(f folder) (finding, error) {
	file := f.first(strings.Fields(gradleFiles)...)
	_, insideBuild := f.above("settings.gradle", "settings.gradle.kts")
	if insideBuild && (!strings.HasPrefix(file, "settings") || path.Base(f.dir) == "buildSrc") {
		return finding{}, nil
	}
	return wrapped(f, "gradlew", "gradle", "test", f.shown(file)+" makes this a Gradle project"), nil
}

// wrapped runs a Java build tool through the project's wrapper script, which pins its version, if there is one.
func wrapped(f folder, wrapper, program, args, reason string) finding {
	info, err := os.Stat(filepath.Join(f.root, f.name(wrapper)))
	if err != nil {
		return found(program+" "+args, reason)
	}
	result := finding{command: "./" + wrapper + " " + args, reason: reason}
	// A wrapper that was committed from Windows is often not executable.
	if info.Mode()&0o100 == 0 {
		result.command = "sh " + result.command
	}
	if os.Getenv("JAVA_HOME") == "" {
		result.needs = "java"
	}
	return result
}

var (
	cmakeProject = text.Pattern(`(?im)^\s*project\s*\(`)
	cmakeTests   = text.Pattern(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)`)
	cmakeOption  = text.Pattern(`(?im)^\s*option\s*\(\s*(\w+)`)
	// testsOption is the switch for a project's ordinary tests, and not for a special kind such as FOO_CUDA_TESTS.
	testsOption = text.Pattern(`(?i)^([a-z0-9]+|(\w+_)?(build|enable|with))_?(unit_?)?test(s|ing)?$`)
	// specialBuild is an option that needs further tools, or makes a build too slow to run on every patch.
	specialBuild = text.Pattern(`(?i)valgrind|san(itiz|$|_)|cov(erage|$|_)|fuzz|bench|doc|tidy|cuda`)
	mesonProject = text.Pattern(`(?m)^\s*project\s*\(`)
	mesonTests   = text.Pattern(`(?m)^\s*(test\s*\(|subdir\s*\(\s*'[^']*test)`)
)

func detectCMake(f folder) (finding, error) {
	lists, err := f.read("CMakeLists.txt")
	if !cmakeProject().MatchString(lists) || isCMakeSubdirectory(f) {
		return finding{}, err
	}
	if !cmakeTests().MatchString(lists) && !f.ciRuns("ctest") {
		return finding{}, nil
	}
	if ciPrefersMake(f, "cmake ctest") || (f.has("meson.build") && f.ciPrefers("meson", "cmake ctest")) {
		return finding{}, nil
	}
	configure := slices.Concat([]string{"cmake -S . -B", buildFolder}, cmakeSwitches(f, lists))
	steps := []string{
		strings.Join(configure, " "),
		"cmake --build " + buildFolder + " --parallel 4",
		"ctest --test-dir " + buildFolder + " --output-on-failure",
	}
	return found(strings.Join(steps, " && "), f.shown("CMakeLists.txt")+" has tests for CTest"), nil
}

func isCMakeSubdirectory(f folder) bool {
	outer, ok := f.above("CMakeLists.txt")
	if !ok {
		return false
	}
	added := strings.NewReplacer(" ", "", `"`, "", "./", "").Replace(outer.peek("CMakeLists.txt"))
	return strings.Contains(strings.ToLower(added), strings.ToLower("add_subdirectory("+f.from(outer)+")"))
}

// cmakeSwitches turns on the project's options for its tests, and those with which its CI first configures it.
func cmakeSwitches(f folder, lists string) []string {
	var inCI []string
	for _, c := range f.ci {
		if c.Words[0] == "cmake" && strings.Contains(c.Line, " -D") && inCI == nil {
			inCI = c.Words
		}
	}
	var switches []string
	for _, match := range cmakeOption().FindAllStringSubmatch(lists, -1) {
		on := "-D" + match[1] + "=ON"
		usedInCI := slices.ContainsFunc(inCI, func(word string) bool { return strings.EqualFold(word, on) })
		wanted := usedInCI || testsOption().MatchString(match[1])
		if wanted && !specialBuild().MatchString(match[1]) && !slices.Contains(switches, on) {
			switches = append(switches, on)
		}
	}
	return switches
}

func detectMeson(f folder) (finding, error) {
	build, err := f.read("meson.build")
	if !mesonProject().MatchString(build) || ciPrefersMake(f, "meson") {
		return finding{}, err
	}
	if !mesonTests().MatchString(build) && !f.ciRuns("meson") {
		return finding{}, nil
	}
	command := "meson setup " + buildFolder + " && meson test -C " + buildFolder + " --print-errorlogs"
	return found(command, f.shown("meson.build")+" makes this a Meson project"), nil
}

// ciPrefersMake reports whether the CI tests the folder with its Makefile, and never with one of the programs.
func ciPrefersMake(f folder, programs string) bool {
	result, _ := detectFromCI(f)
	return result.needs == "make" && !f.ciRuns(programs)
}

var dotNetTests = text.Pattern(`(?i)Microsoft\.NET\.Test\.Sdk|<IsTestProject>\s*true|"(xunit|nunit|mstest|tunit)\b`)

func detectDotNet(f folder) (finding, error) {
	if solutions := f.withEnding(".sln", ".slnx"); len(solutions) > 0 {
		return found("dotnet test "+text.ShellWord(solutions[0]), f.shown(solutions[0])+" makes this a .NET solution"), nil
	}
	for _, file := range f.withEnding(".csproj", ".fsproj", ".vbproj") {
		content, err := f.read(file)
		if err != nil {
			return finding{}, err
		}
		if dotNetTests().MatchString(content) {
			result := found("dotnet test "+text.ShellWord(file), f.shown(file)+" is a .NET test project")
			result.coveredBy = solutionWith(f, file)
			return result, nil
		}
	}
	return finding{}, nil
}

// solutionWith returns the folder of the nearest solution whose check includes a project file, or "".
func solutionWith(f folder, file string) string {
	for outer := range f.upwards() {
		if solutions := outer.withEnding(".sln", ".slnx"); len(solutions) > 0 && strings.Contains(outer.peek(solutions[0]), file) {
			return outer.dir
		}
	}
	return ""
}
