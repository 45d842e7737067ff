package doctor

import (
	"fmt"

	"github.com/joho/godotenv"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/landlock"
)

// systemFacts name the distribution, and say what decides the enforcer.
func systemFacts() []string {
	var lines []string
	if release, err := godotenv.Read("/etc/os-release"); err == nil {
		lines = append(lines, "system: "+release["PRETTY_NAME"])
	}
	namespaces := "work"
	if _, err := sandbox.Pick(sandbox.Namespace); err != nil {
		namespaces = err.Error()
	}
	if appArmorRestrictsNamespaces() {
		namespaces += "; AppArmor restricts them"
	}
	return append(lines, "namespaces: "+namespaces, fmt.Sprintf("Landlock ABI: %d", landlock.ABI()))
}
