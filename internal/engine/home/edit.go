package home

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/locum/locum/internal/util/text"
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
func Without(keys ...string) Edit { return WithoutIn("", keys...) }

// WithoutIn is Without for the object at a JSON pointer, such as "/providers". That object need not exist.
func WithoutIn(pointer string, keys ...string) Edit {
	return func(content string) (string, error) {
		if strings.TrimSpace(content) == "" {
			return "{}", nil
		}
		document, err := hujson.Parse([]byte(content + "\n"))
		if err != nil {
			return "", err
		}
		if value := document.Find(pointer); value != nil {
			dropMembers(value, keys)
		}
		document.Minimize()
		return document.String(), nil
	}
}

func dropMembers(value *hujson.Value, keys []string) {
	if object, ok := value.Value.(*hujson.Object); ok {
		object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
			name, _ := m.Name.Value.(hujson.Literal)
			return slices.Contains(keys, name.String())
		})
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

// With is the edit that sets one string in a JSON file, and makes the objects on the way to it. The rest keeps its order.
func With(value string, path ...string) Edit {
	return func(content string) (string, error) {
		document, err := hujson.Parse([]byte(cmp.Or(strings.TrimSpace(content), "{}") + "\n"))
		if err != nil {
			return "", err
		}
		var patch []Object
		pointer := ""
		for i, key := range path {
			pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
			if i == len(path)-1 {
				patch = append(patch, Object{"op": "add", "path": pointer, "value": value})
			} else if document.Find(pointer) == nil {
				patch = append(patch, Object{"op": "add", "path": pointer, "value": Object{}})
			}
		}
		steps, err := json.Marshal(patch)
		if err != nil {
			return "", err
		}
		if err := document.Patch(steps); err != nil {
			return "", err
		}
		document.Minimize()
		return document.String(), nil
	}
}

// Peek decodes what it can of one of the user's JSON files. Copying the file is what reports a fault in it.
func Peek(path string, into any) {
	content, _ := text.ReadFile(path, maxFile)
	PeekText(content, into)
}

// PeekText is Peek for JSON that is at hand.
func PeekText(content string, into any) {
	if data, err := hujson.Standardize([]byte(content + "\n")); err == nil {
		_ = json.Unmarshal(data, into)
	}
}
