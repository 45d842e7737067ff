package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Entry is one setting with its value.
type Entry struct {
	// Key is written with dots, as in checks.timeout.
	Key string
	// Value is a string, a number, a bool or a list of strings. It is nil for a setting that nothing sets.
	Value any
}

// anyName stands for an engine's name in the list of keys.
const anyName = "NAME"

// Entries returns the settings that have a value, in the manual's order.
func (s Settings) Entries() []Entry {
	var entries []Entry
	walk(reflect.ValueOf(s), nil, func(path []string, field reflect.Value) {
		if value := plain(field); value != nil {
			entries = append(entries, Entry{Key: strings.Join(path, "."), Value: value})
		}
	})
	return entries
}

// Get returns the setting that key names, or for a group such as caps, those of its settings that have a value.
func (s Settings) Get(key string) (entries []Entry, isGroup bool, err error) {
	key = strings.ToLower(key)
	for _, entry := range s.Entries() {
		if entry.Key == key || strings.HasPrefix(entry.Key, key+".") {
			entries = append(entries, entry)
		}
	}
	if len(keysIn(key)) > 0 {
		return entries, true, nil
	}
	if _, err := typeOf(key); err != nil {
		return nil, false, err
	}
	if len(entries) == 0 {
		entries = []Entry{{Key: key}}
	}
	return entries, false, nil
}

// Keys returns the key of every setting. NAME stands for an engine's name.
func Keys() []string {
	var keys []string
	walkSchema(anyName, func(key string, _ reflect.Type) { keys = append(keys, key) })
	return keys
}

// walkSchema visits every setting that there can be, with one engine of the given name.
func walkSchema(engine string, visit func(key string, kind reflect.Type)) {
	var schema Settings
	schema.Engines = map[string]Engine{engine: {}}
	walk(reflect.ValueOf(schema), nil, func(path []string, field reflect.Value) { visit(strings.Join(path, "."), field.Type()) })
}

// EngineIn returns the engine that a key such as engines.pi.model is about, or "".
func EngineIn(key string) string {
	rest, ok := strings.CutPrefix(strings.ToLower(key), "engines.")
	if !ok {
		return ""
	}
	name, _, _ := strings.Cut(rest, ".")
	return name
}

// keysIn returns the keys of a group, and nothing for any other key.
func keysIn(group string) []string {
	var keys []string
	walkSchema(cmp.Or(EngineIn(group), anyName), func(key string, _ reflect.Type) {
		if strings.HasPrefix(key, group+".") {
			keys = append(keys, key)
		}
	})
	return keys
}

// typeOf returns the type of the setting that a key in lower case names.
func typeOf(key string) (reflect.Type, error) {
	var found reflect.Type
	walkSchema(cmp.Or(EngineIn(key), anyName), func(other string, kind reflect.Type) {
		if other == key {
			found = kind
		}
	})
	if found != nil {
		return found, nil
	}
	if keys := keysIn(key); len(keys) > 0 {
		return nil, fmt.Errorf("%s is a group of settings: name one of %s", key, strings.Join(keys, ", "))
	}
	return nil, fmt.Errorf("there is no setting %q: \"locum help config\" lists them", key)
}

// walk visits each setting beneath a struct or a map, by the names that the files use.
func walk(v reflect.Value, path []string, visit func(path []string, field reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if field.Anonymous {
				walk(value, path, visit)
			} else if name != "-" && name != "" {
				walk(value, slices.Concat(path, []string{name}), visit)
			}
		}
	case reflect.Map:
		engines, _ := v.Interface().(map[string]Engine)
		for _, name := range slices.Sorted(maps.Keys(engines)) {
			walk(reflect.ValueOf(engines[name]), slices.Concat(path, []string{name}), visit)
		}
	default:
		visit(path, v)
	}
}

// plain returns a setting's value as a person would write it, or nil if it has none.
func plain(field reflect.Value) any {
	if field.IsZero() {
		return nil
	}
	switch value := reflect.Indirect(field).Interface().(type) {
	case Duration:
		return shortDuration(time.Duration(value))
	case Size:
		return exactSize(uint64(value))
	}
	if field.Kind() == reflect.Slice {
		return field.Convert(reflect.TypeFor[[]string]()).Interface()
	}
	return reflect.Indirect(field).Interface()
}

// shortDuration gives 2h in place of 2h0m0s.
func shortDuration(d time.Duration) string {
	written := d.String()
	if strings.HasSuffix(written, "m0s") {
		written = strings.TrimSuffix(written, "0s")
	}
	if strings.HasSuffix(written, "h0m") {
		written = strings.TrimSuffix(written, "0m")
	}
	return written
}

// exactSize uses a unit only if that loses nothing.
func exactSize(size uint64) string {
	for _, written := range []string{humanize.Bytes(size), humanize.IBytes(size)} {
		if parsed, err := humanize.ParseBytes(written); err == nil && parsed == size {
			return strings.Replace(strings.Replace(written, ".0 ", "", 1), " ", "", 1)
		}
	}
	return strconv.FormatUint(size, 10)
}
