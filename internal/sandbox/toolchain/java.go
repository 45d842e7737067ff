package toolchain

import (
	"strings"

	"github.com/locum/locum/internal/util/text"
)

func (s *setup) java() {
	s.dropJavaCredentials()
	if s.uses("pom.xml") {
		s.maven()
	}
	if s.uses("build.gradle build.gradle.kts settings.gradle settings.gradle.kts") {
		s.gradle()
	}
}

func (s *setup) addJavaOption(variable, option string) {
	s.env[variable] = strings.TrimSpace(s.env[variable] + " " + option)
}

// javaCredential matches a system property that holds a credential, with its value.
var javaCredential = text.Pattern(`(?i)(^|\s)-D[\w.-]*(password|passwd|passphrase|[._-]pass|(?-i:Pass)|pwd|secret|token|key)=("[^"]*"|'[^']*'|\S*)`)

// dropJavaCredentials takes such properties out of the user's options for Java, which every process inherits.
func (s *setup) dropJavaCredentials() {
	for _, name := range []string{"JAVA_TOOL_OPTIONS", "MAVEN_OPTS", "GRADLE_OPTS"} {
		if options := s.env[name]; options != "" {
			s.env[name] = javaCredential().ReplaceAllString(options, "")
		}
	}
}
