package audit

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/util/dirs"
)

// writingCode matches the usual ways in which a script changes a file.
var writingCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`open\([^\n]*,\s*(mode\s*=\s*)?['"]([wax]|r\+|>)|write_(text|bytes)\(|(write|append)(Text)?File|inplace\s*=\s*True|` +
		`(File|IO|Bun)\.write|file_put_contents|shutil\.(copy|move|rmtree)|\bos\.(remove|rename|replace)\(|\.(unlink|rename|rm)Sync\(|\.unlink\(`)
})

// writesFiles spares the expression, which is slow, the many calls that only name a script or a module.
func writesFiles(args []string, input string) bool {
	isCode := func(arg string) bool { return strings.ContainsAny(arg, "(\"' \t\n") }
	return (input != "" || slices.ContainsFunc(args, isCode)) && writingCode().MatchString(strings.Join(args, " ")+"\n"+input)
}

// tool notes a program that changes files. It knows the common ones, not every one.
func (s *shell) tool(program string, args []string, input string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return slices.Contains(words, name)
		})
	}
	// Landing the delegate's own patch is not doing its work.
	landing := func() bool { return isEvidence(input) || slices.ContainsFunc(args, isEvidence) }
	switch name := strings.TrimRight(program, "0123456789."); name {
	case "tee", "rm", "mv", "touch", "unlink", "sponge", "ed", "ex", "vi", "vim", "nvim":
		s.writes(program, operands(args)...)
	case "cp", "install", "ln", "rsync", "truncate":
		files := operands(args)
		s.writes(program, files[max(len(files)-1, 0):]...)
	case "dd":
		for _, arg := range args {
			if target, ok := strings.CutPrefix(arg, "of="); ok {
				s.writes(program, target)
			}
		}
	case "sed", "gsed", "awk", "gawk", "yq":
		if hasOption(args, "i") || has("--in-place", "--inplace") {
			s.inPlace(program, args)
		}
	case "python", "node", "perl", "ruby", "php", "deno", "bun":
		if (name == "perl" || name == "ruby") && hasOption(args, "i") {
			s.inPlace(program, args)
		} else if writesFiles(args, input) {
			s.edits("a " + program + " script that writes files")
		}
	case "patch", "apply_patch":
		if !landing() && !has("--dry-run") {
			s.writes(program, ".")
		}
	case "git":
		verb, _ := subcommand(args)
		applies := (verb == "apply" || verb == "am") && !landing() && !has("--check", "--stat", "--numstat")
		reverts := (verb == "checkout" && has("--", ".")) || (verb == "reset" && has("--hard")) || (verb == "restore" && !has("--staged"))
		if applies || reverts || slices.Contains([]string{"mv", "rm", "revert", "cherry-pick"}, verb) {
			s.writes("git "+verb, ".")
		}
	case "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" }); i >= 0 && s.nesting < maxNesting {
			s.nesting++
			s.command(unwrap(args[i+1:]), "")
			s.nesting--
		} else if has("-delete") {
			s.writes("find -delete", args[0])
		}
	case "curl", "wget", "sort":
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-o" || arg == "-O" || arg == "--output" }); i >= 0 && i+1 < len(args) && args[i+1] != "-" {
			s.writes(program, args[i+1])
		}
	case "gofmt", "goimports", "prettier", "eslint", "ruff", "biome", "clang-format":
		if has("-w", "--write", "--fix") || (name == "clang-format" && has("-i")) {
			s.writes(program, ".")
		}
	}
}

// inPlace notes an edit to the files that follow a script.
func (s *shell) inPlace(program string, args []string) {
	files := operands(args)
	s.writes(program+" -i", files[min(1, max(len(files)-1, 0)):]...)
}

// writes notes an edit if any target may be in the project. With none, the targets come from a pipe.
func (s *shell) writes(how string, targets ...string) {
	if len(targets) == 0 && how != "tee" {
		s.edits(how)
	}
	for _, target := range targets {
		if s.edit == "" && inProject(s.project, s.dir, target) && !isEvidence(filepath.Clean(target)) {
			s.edits(how + " " + target)
		}
	}
}

// inProject is false only for a path that is plainly scratch: a device, or a temporary file outside the project.
func inProject(project, dir, path string) bool {
	path = resolve(dir, path)
	if filepath.IsAbs(project) && project != "/" && dirs.Within(filepath.Clean(project), path) {
		return true
	}
	return !slices.ContainsFunc([]string{"/dev", "/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders"},
		func(scratch string) bool { return dirs.Within(scratch, path) })
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, unknown) || strings.HasPrefix(path, "~") || len(dir) > overlap {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" || arg[0] == '-' })
}

// hasOption reports whether a group of short options, such as -pi.bak, has one of these letters.
func hasOption(args []string, letters string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		group, _, _ := strings.Cut(arg, ".")
		return len(group) > 1 && len(group) < 7 && group[0] == '-' && group[1] != '-' && group[1] != 'M' && group[1] != 'I' && strings.ContainsAny(group, letters)
	})
}
