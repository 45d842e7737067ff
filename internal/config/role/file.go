package role

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/util/yamlfile"
)

// header is a role file's front matter.
type header struct {
	// Name is for other tools: the file's name is the role's.
	Name        string           `yaml:"name"`
	Description string           `yaml:"description"`
	Engine      string           `yaml:"engine"`
	Model       string           `yaml:"model"`
	Effort      string           `yaml:"effort"`
	Access      Access           `yaml:"access"`
	Verdict     Kind             `yaml:"verdict"`
	Scope       yamlfile.Strings `yaml:"scope"`
	Requires    yamlfile.Strings `yaml:"requires"`
	Programs    yamlfile.Strings `yaml:"programs"`
}

// foreignHeader also takes the keys of other tools.
type foreignHeader struct {
	Ours   header         `yaml:",inline"`
	Others map[string]any `yaml:",inline"`
}

// split parts a file into front matter, padded so that errors give the file's own line numbers, and body.
func split(source string) (front, body string, err error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
	rule := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || !rule(strings.TrimSpace(lines[start])) {
		return "", strings.Join(lines, "\n"), nil
	}
	rest := lines[start+1:]
	end := slices.IndexFunc(rest, rule)
	if end < 0 {
		return "", "", errors.New("its front matter never ends: close it with a line of ---")
	}
	return strings.Repeat("\n", start+1) + strings.Join(rest[:end], "\n"), strings.Join(rest[end+1:], "\n"), nil
}

// refine lays one file over r. It can replace the text and the model, and can only tighten the limits.
func (r *Role) refine(source string, s shelf, root string) error {
	front, body, err := split(source)
	if err != nil {
		return err
	}
	var file foreignHeader
	h := &file.Ours
	if s.foreign {
		if err = yamlfile.Decode(front, &file); err != nil {
			file = foreignHeader{}
			err = yamlfile.Decode(decisive(front), &file)
		}
	} else if err = yamlfile.Decode(front, h); err != nil {
		err = fmt.Errorf("%w (a role takes description, engine, model, effort, access, verdict, scope, requires and programs)", err)
	}
	if err != nil {
		return err
	}
	if tools := file.Others["tools"]; tools != nil && r.Source == "" {
		h.Access = cmp.Or(h.Access, accessOf(tools))
	}
	r.Description, r.Instructions = cmp.Or(h.Description, r.Description), cmp.Or(strings.TrimSpace(body), r.Instructions)
	return cmp.Or(r.choose(*h, s.foreign), r.limit(*h), r.place(*h, root, s.base))
}

// decisive blanks all but the keys that change what a role does. Other tools take descriptions that are not valid YAML.
func decisive(front string) string {
	keys := []string{"engine", "model", "effort", "access", "verdict", "scope", "requires", "programs", "tools"}
	lines, keep := strings.Split(front, "\n"), true
	for i, line := range lines {
		if line != "" && !strings.ContainsRune(" \t-#", rune(line[0])) {
			key, _, _ := strings.Cut(line, ":")
			keep = slices.Contains(keys, strings.ToLower(strings.Trim(key, `"' `)))
		}
		if !keep {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// accessOf is the access that an agent file's list of tools stands for.
func accessOf(tools any) Access {
	if _, switches := tools.(map[string]any); switches {
		return ""
	}
	names := strings.FieldsFunc(strings.ToLower(fmt.Sprint(tools)), func(c rune) bool { return !unicode.IsLetter(c) })
	switch {
	case len(names) == 0 || slices.Contains(names, "write") || slices.Contains(names, "edit") || slices.Contains(names, "all"):
		return ""
	case slices.Contains(names, "bash"):
		return Run
	}
	return Read
}

func (r *Role) choose(h header, foreign bool) error {
	engine := strings.ToLower(h.Engine)
	if engine == "command" {
		return errors.New("a role cannot pick the command engine: give --command beside --role")
	}
	if err := cmp.Or(checkModel(h.Model), checkModel(h.Effort)); err != nil {
		return err
	}
	if engine != "" && engine != r.Engine {
		r.Engine, r.Model, r.PiModel, r.Effort = engine, "", "", ""
	}
	switch {
	case foreign && engine == "":
		r.PiModel = cmp.Or(named(h.Model), r.PiModel)
	case h.Model != "" && !strings.EqualFold(h.Model, "inherit"):
		r.Model, r.PiModel = h.Model, ""
	}
	r.Effort = cmp.Or(h.Effort, r.Effort)
	return nil
}

func checkModel(value string) error {
	if strings.HasPrefix(value, "-") || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("%q cannot name a model or an effort", value)
	}
	return nil
}

// named drops the values with which other tools' files say "whatever is in use".
func named(model string) string {
	if slices.Contains([]string{"inherit", "haiku", "sonnet", "opus"}, strings.ToLower(model)) {
		return ""
	}
	return model
}

func (r *Role) limit(h header) error {
	ranks := []Access{Read, Run, Write, ""}
	access, verdict := Access(strings.ToLower(string(h.Access))), Kind(strings.ToLower(string(h.Verdict)))
	switch {
	case !slices.Contains(ranks, access):
		return fmt.Errorf("access cannot be %q: use read, run or write", h.Access)
	case !slices.Contains([]Kind{NoKind, DoneKind, PassKind, PlanKind, ""}, verdict):
		return fmt.Errorf("verdict cannot be %q: use pass, done, plan or none", h.Verdict)
	case access != "" && slices.Index(ranks, access) > slices.Index(ranks, r.Access):
		return fmt.Errorf("it cannot widen the role's access from %s to %s: give a role that does more another name", r.Access, access)
	case verdict != "" && r.Verdict != "" && r.Verdict != NoKind && verdict != r.Verdict:
		return fmt.Errorf("it cannot change the role's verdict from %s to %s: give such a role another name", r.Verdict, verdict)
	}
	r.Access, r.Verdict = cmp.Or(access, r.Access), cmp.Or(verdict, r.Verdict)
	return nil
}

// place adds the header's paths, which start at the folder base of the project.
func (r *Role) place(h header, root, base string) error {
	within, err := scope.Parse(root, base, h.Scope)
	if err != nil {
		return err
	}
	if len(within) > 0 {
		r.Scopes = append(r.Scopes, within)
	}
	for _, typed := range h.Requires {
		path := filepath.Join(base, typed)
		if filepath.IsAbs(typed) || !filepath.IsLocal(path) {
			return fmt.Errorf("it requires %q, which is outside the project: name a path inside it", typed)
		}
		r.Requires = append(r.Requires, path)
	}
	r.Programs = append(r.Programs, h.Programs...)
	return nil
}
