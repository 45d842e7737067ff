package race

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

func TestATestNeedsItsAuthorsNames(t *testing.T) {
	before := map[string]string{"lib.py": "def slug(text):\n    return text\n", "lib.js": "exports.slug = (text) => text;\n"}
	author := findNames(before, map[string]string{
		"lib.py": "LIMIT = 5\n\n# A tab is not defined as a gap.\ndef words(text):\n    result = text.split()\n    return result\n\n" +
			"def shared():\n    pass\n\ndef slug(text, sep='-'):\n    return sep.join(words(text))\n",
		"lib.js":     "exports.MAX = 5;\nexports.slug = (text) => {\n  const result = text.trim();\n  return result;\n};\n",
		"helpers.py": "",
	}, map[string]string{
		"test_lib.py": "def test_behaviour():\n    result = lib.slug('a  b')\n    assert result.split() == ['a-b']\n\n" +
			"def test_limit():\n\n    assert vars(lib).get('LIMIT') == 5\n\ndef test_shared():\n    assert lib.shared()\n",
		"lib.test.js": "test('trims to MAX', () => {\n  const result = lib.slug(' a');\n  assert.equal(result, 'a');\n});\n" +
			"test('has a limit', () => assert.equal(lib.MAX, 5));\n",
	})
	other := findNames(before, map[string]string{"lib.py": "def shared():\n    pass\n"}, nil)

	for _, c := range []struct {
		test, message string
		want          bool
	}{
		{"test_behaviour", "AssertionError: ['a--b'] != ['a-b']", false},
		{"test_behaviour", "AttributeError: 'NoneType' object has no attribute 'lower'", false},
		{"test_behaviour", "NameError: name 'txet' is not defined", false},
		{"test_behaviour", "AttributeError: 'NoneType' object has no attribute 'split'", false},
		{"test_behaviour", "AttributeError: module 'lib' has no attribute 'words'", true},
		{"test_behaviour", "TypeError: slug() got an unexpected keyword argument 'sep'", true},
		{"test_behaviour", "ModuleNotFoundError: No module named 'helpers'", true},
		{"Lib::test_limit[one]", "assert None == 5", true},
		{"Lib.test_limit", "AssertionError: None != 5", true},
		{"Lib.test_limit (value='a.b')", "AssertionError: None != 5", true},
		{"test_shared", "assert None", false},
		{"slug > trims to MAX", "' a' !== 'a'", false},
		{"slug > has a limit", "undefined !== 5", true},
		{"a test that is nowhere to be found", "1 !== 2", false},
	} {
		test := record.Test{Name: c.test, Cause: &record.Cause{Message: c.message}}
		if got := author.neededBy(test, other); got != c.want {
			t.Errorf("%s, failing with %q: got %t, want %t", c.test, c.message, got, c.want)
		}
	}
}
