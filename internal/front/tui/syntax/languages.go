package syntax

import (
	"path"
	"slices"
	"strings"
)

// Language is the little that Scan needs to know of one, or of several that look alike.
type Language struct {
	lineComments []string
	// enclosures are tried in order, so one whose opening starts with another's comes first.
	enclosures []enclosure
	// keywords are sorted. With anyCase they are in lower case, and match in any.
	keywords []string
	anyCase  bool
}

// ForFile returns the language that a file's name suggests, or nil.
func ForFile(file string) *Language {
	name := strings.ToLower(path.Base(file))
	if language := named(name); language != nil {
		return language
	}
	return named(path.Ext(name))
}

// named returns the language of the files with that extension or that whole name, or nil.
func named(name string) *Language {
	block := remark("/*", "*/")
	quoted := enclosure{open: `"`, close: `"`, class: String, escapes: true}
	single := enclosure{open: "'", close: "'", class: String, escapes: true}
	character := enclosure{open: "'", close: "'", class: String, escapes: true, oneCharacter: true}
	switch name {
	case ".go":
		return &Language{
			lineComments: []string{"//"},
			enclosures:   []enclosure{block, quoted, character, raw("`")},
			keywords: words("break case chan const continue default defer else fallthrough false for func go goto if import interface iota map nil " +
				"package range return select struct switch true type var"),
		}
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return &Language{
			lineComments: []string{"//"},
			enclosures:   []enclosure{block, quoted, single, long("`")},
			keywords: words("as async await break case catch class const continue default delete do else enum export extends false finally for from " +
				"function if implements import in instanceof interface let new null of private public readonly return static super " +
				"switch this throw true try type typeof undefined var void while yield"),
		}
	case ".py", ".pyi", ".gd", ".bzl":
		return &Language{
			lineComments: []string{"#"},
			enclosures:   []enclosure{long(`"""`), long("'''"), quoted, single},
			keywords: words("False None True and as assert async await break class class_name const continue def del elif else except extends false " +
				"finally for from func global if import in is lambda match nonlocal not null or pass raise return self signal true try " +
				"var while with yield"),
		}
	case ".rs":
		return &Language{
			lineComments: []string{"//"},
			enclosures:   []enclosure{block, long(`"`), character},
			keywords: words("Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move " +
				"mut pub ref return self static struct super trait true type unsafe use where while"),
		}
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm", ".cu", ".glsl", ".gdshader", ".proto":
		return &Language{
			lineComments: []string{"//"},
			enclosures:   []enclosure{block, quoted, character},
			keywords: words("NULL auto bool break case catch char class const constexpr continue default define delete do double else endif enum " +
				"extern false float for goto if ifdef ifndef include inline int long namespace new nullptr private protected public " +
				"return short signed sizeof static struct switch template this throw true try typedef typename union unsigned using " +
				"virtual void while"),
		}
	case ".java", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".cs", ".swift", ".dart", ".php", ".zig":
		return &Language{
			lineComments: []string{"//"},
			enclosures:   []enclosure{block, long(`"""`), quoted, single},
			keywords: words("abstract as async await bool boolean break case catch class const continue def default do double else enum extends " +
				"false final finally float fn for foreach fun func function guard if implements import in int interface internal is let " +
				"long namespace new nil null object override package private protected pub public record return self static struct " +
				"super switch this throw throws true try use using val var void when while"),
		}
	case ".rb", ".rake", ".ex", ".exs", "gemfile", "rakefile":
		return &Language{
			lineComments: []string{"#"},
			enclosures:   []enclosure{quoted, single},
			keywords: words("alias and begin case class def defmodule defp do else elsif end ensure false fn for if import in module next nil not " +
				"or raise require rescue return self then true unless until use when while yield"),
		}
	case ".sh", ".bash", ".zsh", ".mk", ".cmake", "makefile", "justfile", "dockerfile", "cmakelists.txt":
		return &Language{
			lineComments: []string{"#"},
			enclosures:   []enclosure{quoted, single},
			keywords: words("CMD COPY ENV FROM RUN WORKDIR case do done elif else endif esac exit export fi for function if in local return set " +
				"then until while"),
		}
	case ".yaml", ".yml", ".toml", ".tf", ".cfg", ".ini":
		return &Language{
			lineComments: []string{"#"},
			enclosures:   []enclosure{quoted},
			keywords:     words("false null true"),
		}
	case ".json", ".jsonc", ".jsonl":
		return &Language{
			lineComments: []string{"//"},
			enclosures:   []enclosure{block, quoted},
			keywords:     words("false null true"),
		}
	case ".lua":
		return &Language{
			lineComments: []string{"--"},
			enclosures:   []enclosure{quoted, single},
			keywords:     words("and break do else elseif end false for function if in local nil not or repeat return then true until while"),
		}
	case ".sql":
		return &Language{
			lineComments: []string{"--"},
			enclosures:   []enclosure{block, single},
			keywords: words("alter and as by create default delete distinct drop from group having in index insert into is join key left limit not " +
				"null on or order primary references select set table unique update values where with"),
			anyCase: true,
		}
	case ".css", ".scss", ".less":
		return &Language{
			enclosures: []enclosure{block, quoted, single},
			keywords:   words("import important media"),
		}
	case ".html", ".htm", ".xml", ".svg":
		return &Language{
			enclosures: []enclosure{remark("<!--", "-->"), quoted},
		}
	default:
		return nil
	}
}

// remark is a comment that can span lines.
func remark(opening, closing string) enclosure {
	return enclosure{open: opening, close: closing, class: Comment, spansLines: true}
}

// long is a string that can span lines.
func long(mark string) enclosure {
	return enclosure{open: mark, close: mark, class: String, escapes: true, spansLines: true}
}

// raw is a long string without escapes.
func raw(mark string) enclosure {
	return enclosure{open: mark, close: mark, class: String, spansLines: true}
}

func words(list string) []string { return slices.Sorted(strings.FieldsSeq(list)) }
