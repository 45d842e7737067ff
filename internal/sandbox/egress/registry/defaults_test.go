package registry

import (
	"archive/zip"
	"strings"
	"testing"
)

func jarWith(t *testing.T, name, content string) string {
	t.Helper()
	var data strings.Builder
	archive := zip.NewWriter(&data)
	entry, err := archive.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := entry.Write([]byte(content)); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestMavenAndGradleHaveTheirDefaultsInTheirInstallations(t *testing.T) {
	const unpacked = ".gradle/wrapper/dists/gradle-9-bin/abc/gradle-9/"
	home := newHome(t, map[string]string{
		"bin/mvn":           "#!/bin/sh\n",
		"conf/settings.xml": "<!-- <url>https://example.test</url> -->\n<url>https://four.test/m2</url>",
		"lib/maven-model-builder-3.9.9.jar": jarWith(t, mavenDefaults[0].entry,
			`<project xmlns="https://schema.test"><url>https://central.test/m2</url></project>`),
		unpacked + "lib/gradle-core-api-9.jar": jarWith(t, gradleDefaults[0].entry,
			"\xca\xfe\x01\x00\x15https://first.test/m/\x01\x00\x14https://second.test/\x01\x00\x01x"),
		unpacked + "lib/plugins/gradle-dependency-management-9.jar": jarWith(t, gradleDefaults[1].entry, "\x01\x00\x16https://portal.test/m2\x01"),
	})
	wantHosts(t, Asked(t.Context(), home+"/memory"), "central.test first.test four.test portal.test second.test")
}

func TestTheProjectsRepositoriesCountButNotItsPagesOrUploads(t *testing.T) {
	rules := Locked(newHome(t, map[string]string{
		"pom.xml": `<url>https://home.test</url><distributionManagement><repository><url>https://upload.test</url></repository></distributionManagement>
			<repositories><repository><id>a</id><snapshots><enabled>true</enabled></snapshots><url>https://pom.test/m2</url></repository>
			<repository><id>b</id></repository></repositories><scm><url>https://forge.test</url></scm>`,
		"build.gradle": "repositories { maven { url 'https://groovy.test/m2' } }\nurl = 'https://home.test'\n" +
			"publishing {\n  repositories { maven { url 'https://upload.test' } }\n}\n",
		"app/build.gradle.kts": `maven("https://short.test"); maven { url = uri("https://kotlin.test") }`,
	}))
	wantHosts(t, rules, "groovy.test kotlin.test pom.test short.test")
}

func TestAMirrorInGradlesInitScriptsIsConfigured(t *testing.T) {
	newHome(t, map[string]string{".gradle/init.d/m.gradle": "// url 'https://old.test'\nmaven { url 'https://mirror.test/all' }\n"})
	wantHosts(t, Configured(), "mirror.test")
}
