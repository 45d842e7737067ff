// Package snap starts the programs of Ubuntu's snaps without their launcher.
//
// The launcher needs privileges that no confined process can gain. For a classic snap, which is what toolchains are,
// all that it adds is an environment, and the snap's description says which.
package snap

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Bin is how the path of the launchers' folder ends. The snaps are mounted beside that folder.
const Bin = "/snap/bin"

const maxDescription = 1 << 20

// App is one command of a classic snap.
type App struct {
	Name string
	// Script is a shell script that starts it.
	Script string
	// Reads are the user's folders in which its environment says that its tools are, as rustup's does.
	Reads []string
}

// description is the part of a snap's meta/snap.yaml that says how its programs start.
type description struct {
	Confinement string    `yaml:"confinement"`
	Environment yaml.Node `yaml:"environment"`
	Apps        map[string]struct {
		Command     string    `yaml:"command"`
		Chain       []string  `yaml:"command-chain"`
		Environment yaml.Node `yaml:"environment"`
	} `yaml:"apps"`
}

// Apps returns the classic snaps' commands in a folder of the PATH. Most folders have none.
func Apps(bin, home string) []App {
	bin = filepath.Clean(bin)
	if !filepath.IsAbs(bin) || !strings.HasSuffix(bin, Bin) {
		return nil
	}
	entries, _ := os.ReadDir(bin) // Ubuntu has the folder on the PATH before it exists.
	described := map[string]description{}
	var apps []App
	for _, entry := range entries {
		snap, command := identify(bin, entry.Name())
		root := filepath.Join(filepath.Dir(bin), snap, "current")
		if _, known := described[snap]; !known {
			described[snap] = describe(root)
		}
		d := described[snap]
		if d.Confinement == "classic" && d.Apps[command].Command != "" {
			app := d.app(command, newEnvironment(snap, dirs.Real(root), home))
			app.Name = entry.Name()
			apps = append(apps, app)
		}
	}
	return apps
}

// identify returns the snap and the command that a launcher stands for. An alias, such as npm, links to node.npm.
func identify(bin, name string) (snap, command string) {
	if target, err := os.Readlink(filepath.Join(bin, name)); err == nil && !strings.Contains(target, "/") {
		name = target
	}
	snap, command, named := strings.Cut(name, ".")
	if !named {
		// A second installation of a snap has a key after its name.
		command, _, _ = strings.Cut(snap, "_")
	}
	return snap, command
}

// describe returns an empty description for a snap that cannot be read, which then keeps its launcher.
func describe(root string) description {
	content, err := text.ReadFile(filepath.Join(root, "meta/snap.yaml"), maxDescription)
	var d description
	if err != nil || yaml.Unmarshal([]byte(content), &d) != nil {
		return description{}
	}
	return d
}

func (d description) app(command string, env *environment) App {
	own := d.Apps[command]
	env.add(d.Environment)
	env.add(own.Environment)

	var words []string
	for _, program := range own.Chain {
		words = append(words, quote("$SNAP/"+program))
	}
	for word := range strings.FieldsSeq("$SNAP/" + own.Command) {
		words = append(words, quote(word))
	}
	script := fmt.Sprintf("#!/bin/sh\n%sexec %s \"$@\"\n", env.lines.String(), strings.Join(words, " "))
	return App{Script: script, Reads: env.reads}
}

// environment gathers the shell lines that set a program's variables.
type environment struct {
	lines strings.Builder
	// given holds the variables that the launcher itself would set.
	given map[string]string
	reads []string
}

func newEnvironment(snap, root, home string) *environment {
	name, _, _ := strings.Cut(snap, "_")
	revision := filepath.Base(root)
	e := &environment{given: map[string]string{
		"SNAP":               root,
		"SNAP_NAME":          name,
		"SNAP_INSTANCE_NAME": snap,
		"SNAP_REVISION":      revision,
		"SNAP_REAL_HOME":     home,
		"SNAP_DATA":          filepath.Join("/var/snap", snap, revision),
		"SNAP_COMMON":        filepath.Join("/var/snap", snap, "common"),
		"SNAP_USER_DATA":     filepath.Join(home, "snap", snap, revision),
		"SNAP_USER_COMMON":   filepath.Join(home, "snap", snap, "common"),
	}}
	for variable, value := range e.given {
		fmt.Fprintf(&e.lines, "export %s=%s\n", variable, text.ShellWord(value))
	}
	return e
}

var variableName = text.Pattern(`^[A-Za-z_]\w*$`)

// add sets the variables of a YAML mapping in their order, since each may use those before it.
func (e *environment) add(mapping yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		name, value := mapping.Content[i].Value, mapping.Content[i+1].Value
		if !variableName().MatchString(name) {
			continue
		}
		fmt.Fprintf(&e.lines, "export %s=%s\n", name, quote(value))
		path := os.Expand(value, func(variable string) string { return e.given[variable] })
		if strings.HasPrefix(path, e.given["SNAP_USER_COMMON"]+"/") {
			e.reads = append(e.reads, path)
		}
	}
}

var reference = text.Pattern(`\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`)

// quote returns a shell word in which only $NAME and ${NAME} are expanded, as the launcher would.
func quote(value string) string {
	var word strings.Builder
	literals := reference().Split(value, -1)
	references := reference().FindAllString(value, -1)
	for i, literal := range literals {
		word.WriteString(text.ShellWord(literal))
		if i < len(references) {
			word.WriteString(`"` + references[i] + `"`)
		}
	}
	return word.String()
}
