package doctor

import "golang.org/x/sys/unix"

// systemFacts name the version of macOS.
func systemFacts() []string {
	version, err := unix.Sysctl("kern.osproductversion")
	if err != nil {
		return nil
	}
	return []string{"system: macOS " + version}
}
