package ci

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/text"
)

// maxExtends is how deeply GitLab lets jobs extend each other.
const maxExtends = 11

var deliveryStage = text.Pattern(`(?i)deploy|release|publish|pages`)

// parseGitLab returns the commands of a pipeline, without the jobs that deploy or wait to be started by hand.
func parseGitLab(file, source string) ([]Command, error) {
	pipeline, err := lastDocument(source)
	if err != nil {
		return nil, err
	}
	var commands []Command
	for _, name := range slices.Sorted(maps.Keys(pipeline)) {
		job := extended(pipeline, name, map[string]bool{})
		stage, _ := job["stage"].(string)
		delivers := job["environment"] != nil || job["release"] != nil || deliveryStage().MatchString(name+" "+stage)
		if strings.HasPrefix(name, ".") || job["script"] == nil || delivers || job["when"] == "manual" {
			continue
		}
		// All the lines of a job run in one shell, so a cd lasts.
		s := script{file: file, dir: "."}
		for _, line := range slices.Concat(lines(job["before_script"]), lines(job["script"])) {
			s.read(line, !isOn(job["allow_failure"]))
		}
		commands = append(commands, s.commands...)
	}
	return commands, nil
}

// lastDocument passes over the header in which a pipeline may declare its inputs.
func lastDocument(source string) (map[string]any, error) {
	var last map[string]any
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		var next map[string]any
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return last, nil
		}
		if err != nil {
			return nil, err
		}
		if next != nil {
			last = next
		}
	}
}

// extended returns a job's keys, with those of the jobs that it extends.
func extended(pipeline map[string]any, name string, seen map[string]bool) map[string]any {
	own, _ := pipeline[name].(map[string]any)
	if seen[name] || len(seen) > maxExtends {
		return own
	}
	seen[name] = true
	job := map[string]any{}
	for _, parent := range lines(own["extends"]) {
		maps.Copy(job, extended(pipeline, parent, seen))
	}
	maps.Copy(job, own)
	return job
}

// lines flattens a text, or lists of texts to any depth.
func lines(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		var all []string
		for _, item := range value {
			all = append(all, lines(item)...)
		}
		return all
	}
	return nil
}
