package home

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Object is a decoded JSON object.
type Object = map[string]any

// parse takes JSON as the agents do: with comments and trailing commas, or empty.
func parse(content string) (Object, error) {
	object := Object{}
	if strings.TrimSpace(content) == "" {
		return object, nil
	}
	data, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return object, decoder.Decode(&object)
}

// Without is the edit that drops top-level keys from a JSON file. The rest keeps its order, which can matter.
func Without(keys ...string) Edit {
	return func(content string) (string, error) {
		if strings.TrimSpace(content) == "" {
			return "{}", nil
		}
		value, err := hujson.Parse([]byte(content + "\n"))
		if err != nil {
			return "", err
		}
		if object, ok := value.Value.(*hujson.Object); ok {
			object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
				name, _ := m.Name.Value.(hujson.Literal)
				return slices.Contains(keys, name.String())
			})
		}
		value.Minimize()
		return value.String(), nil
	}
}

// PassNamed is an edit that changes nothing. It passes the variables that the file names, found as expr's first group.
func (h *Home) PassNamed(expr string) Edit {
	return func(content string) (string, error) {
		for _, match := range regexp.MustCompile(expr).FindAllStringSubmatch(content, -1) {
			h.Pass(match[1])
		}
		return content, nil
	}
}

// Dollar is the expression for PassNamed that finds $NAME and ${NAME}.
const Dollar = `\$\{?([A-Z_][A-Z0-9_]*)\b`
