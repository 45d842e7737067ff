// Draws what locum adds to Pi's transcript.
import { getMarkdownTheme } from "@earendil-works/pi-coding-agent";
import { type Component, Container, Markdown, Text } from "@earendil-works/pi-tui";

/** The lines of an agent's answer, each of which locum starts with a bar. */
const answer = /((?:^│ .*\n?)+)/m;

/** Shows locum's own words as they are, and an agent's answer as quoted Markdown, whose bar also marks its wrapped lines. */
export function note(text: string): Component {
	const parts = new Container();
	for (const part of text.split(answer)) {
		const isAnswer = part.startsWith("│ ");
		if (isAnswer) parts.addChild(new Markdown(part.replace(/^│ /gm, "> "), 1, 1, getMarkdownTheme()));
		else if (part.trim() !== "") parts.addChild(new Text(part.replace(/^\n+|\n+$/g, ""), 1, 0));
	}
	return parts;
}
