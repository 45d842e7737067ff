package edits

import "path"

// IsTestSource reports whether a path is that of a test's own source, and not of a helper that many tests share.
func IsTestSource(name string) bool { return isNamedLikeTest(name) }

// SupportsTests reports whether a path is that of a test helper or of a runner's settings. Test data is neither.
func SupportsTests(name string) bool {
	if fixture().MatchString(name) {
		return false
	}
	if runnerSettings().MatchString(name) || path.Base(name) == ".env.test" {
		return true
	}
	return languageOf(name) != "" && !looksLikeProduct(name)
}

// IsBuildFile reports whether a file says how to build the product, and perhaps how to test it too.
func IsBuildFile(name string) bool { return isBuildFile(name) }
