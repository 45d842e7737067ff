package edits

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	// rustTestAttribute matches, without white space, an attribute that makes its item exist for tests alone.
	rustTestAttribute = text.Pattern(`^#!?\[(cfg\((doc)?test\)|cfg\(all\(([^()]*,)?test[,)]|(\w+::)*(test|rstest|test_case|quickcheck|proptest|bench|wasm_bindgen_test)[\](])`)
	rustContainer     = text.Pattern(`^(pub(\s*\([^)]*\))?\s+)?(unsafe\s+)?(mod|impl|trait)\b`)
	rustNamedItem     = text.Pattern(`^(?:pub(?:\s*\([^)]*\))?\s+)?(?:(?:const|async|unsafe|default|extern(?:\s*"[^"]*")?)\s+)*(fn|struct|enum|union|type|const|static|mod|trait|macro_rules!)\s*(\w+)`)
	rustTestModule    = text.Pattern(`^mod tests?$`)
	// rustFenceInfo matches what may follow the backticks of an example that rustdoc takes for a test.
	rustFenceInfo = text.Pattern(`^((rust|ignore\S*|no_run|should_panic|compile_fail|edition\d+|E\d+)[, ]*)*$`)
)

// maxRustNesting bounds how deep modules and impl blocks are looked into.
const maxRustNesting = 16

// rustReader finds the test modules, test functions and doc tests of a Rust source.
type rustReader struct {
	*layout

	masked string
}

func parseRust(content string) *layout {
	r := rustReader{layout: newLayout(content), masked: mask(content, rust)}
	r.items(span{0, len(content)}, "", 0)
	return r.layout
}

// items reads the items of a file or of a block. Scope is the key of the item that the block belongs to.
func (r rustReader) items(block span, scope string, depth int) {
	for at := block.start; at < block.end; {
		item := r.nextItem(at, block.end)
		r.docTests(span{at, item.head}, "//!", scope+" inner docs")
		if item.head >= block.end {
			return
		}
		r.item(item, at, scope, depth)
		at = item.end
	}
}

// rustItem is the place of an item. It starts with its first attribute.
type rustItem struct {
	span

	// head is where it goes on after its attributes, and body where its first brace is, if it has one.
	head, body int
	forTests   bool
}

// nextItem returns the item that starts at or after a place. At the end of the block, its head is the limit.
func (r rustReader) nextItem(at, limit int) rustItem {
	masked := r.masked[:limit]
	skipSpace := func(from int) int { return limit - len(strings.TrimLeft(masked[from:], " \t\r\n")) }
	item := rustItem{head: skipSpace(at)}
	item.start = item.head
	for strings.HasPrefix(masked[item.head:], "#[") || strings.HasPrefix(masked[item.head:], "#![") {
		attribute := span{item.head, afterBracket(masked, item.head)}
		item.head = skipSpace(attribute.end)
		if masked[attribute.start+1] == '!' {
			item.start = item.head
		} else if rustTestAttribute().MatchString(withoutSpace(attribute.of(masked))) {
			item.forTests = true
		}
	}
	for item.end = item.head; item.end < limit; {
		switch masked[item.end] {
		case ';':
			item.end++
			return item
		case '(', '[':
			item.end = afterBracket(masked, item.end)
		case '{':
			isValue := item.body > 0 || endsWithSemicolon(masked[item.head:item.end])
			item.body = item.end
			item.end = afterBracket(masked, item.end)
			if !isValue {
				return item
			}
		default:
			item.end++
		}
	}
	return item
}

var rustStatement = text.Pattern(`^(pub(\s*\([^)]*\))?\s+)?(use\b|(const|static)\s+(mut\s+)?\w+\s*:)`)

// endsWithSemicolon reports whether an item that starts like this goes on after its braces.
func endsWithSemicolon(head string) bool { return rustStatement().MatchString(head) }

// item notes the test parts of one item. The comments before it start at lead.
func (r rustReader) item(item rustItem, lead int, scope string, depth int) {
	head := r.masked[item.head:item.end]
	isContainer := item.body > 0 && rustContainer().MatchString(head)
	name := strings.Join(strings.Fields(head[:indexOrEnd(head, ";")]), " ")
	if match := rustNamedItem().FindStringSubmatch(head); match != nil {
		name = match[1] + " " + match[2]
	} else if isContainer {
		name = withoutSpace(r.masked[item.head:item.body])
	}
	key := scope + "/" + name

	// A test module stays one when its attribute is edited.
	holdsTests := rustTestModule().MatchString(name) && strings.Contains(head, "#[test]")
	if item.forTests || holdsTests {
		r.add(part{span: span{r.docStart(lead, item.start), item.end}, key: key, home: scope})
		return
	}
	r.codeKeys[key] = true
	r.homes[key+" docs"] = lineStartBefore(r.text, item.start)
	r.docTests(span{lead, item.head}, "///", key+" docs")
	if isContainer && depth < maxRustNesting && item.end-1 > item.body {
		r.homes[key] = lineStartBefore(r.text, item.end-1)
		r.items(span{item.body + 1, item.end - 1}, key, depth+1)
	}
}

// docStart returns where the doc comment of the item at start begins. It looks no further back than lead.
func (r rustReader) docStart(lead, start int) int {
	offset := lead
	for line := range strings.Lines(r.text[lead:start]) {
		if strings.HasPrefix(strings.TrimSpace(line), "///") {
			return offset + indentOf(line)
		}
		offset += len(line)
	}
	return start
}

// docTests notes the examples in the doc comments of a stretch, which have the given marker.
func (r rustReader) docTests(stretch span, marker, home string) {
	offset := stretch.start
	opened := -1
	isTest := false
	for line := range strings.Lines(stretch.of(r.text)) {
		start := offset
		offset += len(line)
		doc, isDoc := strings.CutPrefix(strings.TrimSpace(line), marker)
		if !isDoc {
			opened = -1
			continue
		}
		r.homes[home] = offset
		info, isFence := strings.CutPrefix(strings.TrimSpace(doc), "```")
		switch {
		case !isFence:
		case opened < 0:
			opened = start
			isTest = rustFenceInfo().MatchString(strings.Trim(info, "` "))
		default:
			if isTest {
				r.add(part{span: span{opened, offset}, key: home, home: home})
			}
			opened = -1
		}
	}
}

// isRustTestModule reports whether a source is compiled for tests alone, by its own word or by its parent's.
func (t *tree) isRustTestModule(at side, name string) bool {
	if strings.Contains("\n"+plain(t.read(at, name)), "\n#![cfg(test)]") {
		return true
	}
	module := withoutExtension(name)
	if stem(name) == "mod" {
		module = path.Dir(name)
	}
	for ; module != "." && path.Base(module) != "src"; module = path.Dir(module) {
		folder := path.Dir(module)
		for _, parent := range []string{folder + ".rs", path.Join(folder, "mod.rs"), path.Join(folder, "lib.rs"), path.Join(folder, "main.rs")} {
			if slices.Contains(t.rustTestModules(at, parent), "/mod "+path.Base(module)) {
				return true
			}
		}
	}
	return false
}

// rustTestModules returns the keys of a source's test parts.
func (t *tree) rustTestModules(at side, name string) []string {
	keys, known := t.testModules[sidePath{at, name}]
	if !known {
		for _, p := range parseRust(plain(t.read(at, name))).parts {
			keys = append(keys, p.key)
		}
		t.testModules[sidePath{at, name}] = keys
	}
	return keys
}
