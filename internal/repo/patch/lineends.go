package patch

import "bytes"

// flippedLineEnds returns "CRLF" or "LF" if every line of after ends so, and every line of before ended the other way.
func flippedLineEnds(before, after []byte) string {
	was := lineEnds(before)
	is := lineEnds(after)
	if was == "" || was == is {
		return ""
	}
	return is
}

// lineEnds names the one way in which a text's lines end. It returns nothing if there are none, or if they are mixed.
func lineEnds(content []byte) string {
	lines := bytes.Count(content, []byte("\n"))
	returns := bytes.Count(content, []byte("\r\n"))
	switch {
	case lines == 0:
		return ""
	case returns == 0:
		return "LF"
	case returns == lines:
		return "CRLF"
	}
	return ""
}
