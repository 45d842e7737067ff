// Keeps the keys that the user means for Pi's editor in that editor.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type AutocompleteItem, getKeybindings, isKeyRelease, matchesKey, Text } from "@earendil-works/pi-tui";

type UI = ExtensionContext["ui"];

/** How an offer ended. It is busy while another dialog has the keyboard, and typing when it gave way to the editor. */
type Answer = { picked?: string; busy?: boolean; typing?: boolean };

/** What follows the escape in a terminal's own reports, such as those of the mouse, the focus and the colours. */
const reports = ["[<", "[I", "[O", "[?", "[6;", "]", "_", "P"];

const isKeyPress = (input: string) => !isKeyRelease(input) && !reports.some((start) => input.startsWith(`\x1b${start}`));

/** Returns a test of whether Pi's editor has the keyboard. Only a widget is shown Pi's screen. */
export function editorFocus(ui: UI): () => boolean {
	let screen: { getFocusedComponent?(): object | null } | undefined;
	ui.setWidget("locum", (tui) => {
		screen = tui as typeof screen;
		return new Text();
	});
	ui.setWidget("locum", undefined);
	return () => "getText" in (screen?.getFocusedComponent?.() ?? {});
}

/** Shows a list that the user may not expect. A key that would do something in the empty editor closes it, and goes there. */
export async function offer(ui: UI, inEditor: () => boolean, title: string, options: string[], signal: AbortSignal): Promise<Answer> {
	if (!inEditor()) return { busy: true };
	if (ui.getEditorText() !== "") return { typing: true };
	const keys = getKeybindings();
	const typed = new AbortController();
	// Up recalls an earlier message, so it belongs to the list only once the user has moved down in it.
	const own: Parameters<typeof keys.matches>[1][] = ["tui.select.confirm", "tui.select.cancel", "tui.select.pageUp", "tui.select.pageDown"];
	const stop = ui.onTerminalInput((key) => {
		if (keys.matches(key, "tui.select.down")) own.push("tui.select.up");
		else if (isKeyPress(key) && !own.some((action) => keys.matches(key, action))) typed.abort();
		return undefined;
	});
	try {
		const picked = await ui.select(title, options, { signal: AbortSignal.any([signal, typed.signal]) });
		return { picked, typing: typed.signal.aborted };
	} finally {
		stop();
	}
}

/**
 * Suggestions for /agy come from another process, and Pi shows the old ones until the new ones arrive.
 * Enter would then put an old one in the place of what was typed since, so this closes a list that is out of date.
 */
export class Suggestions {
	private awaited = 0;
	/** The editor's text when suggestions were last asked for, unless there were none. */
	private listedFor?: string;

	async fetch(ui: UI, request: Promise<AutocompleteItem[]>): Promise<AutocompleteItem[] | null> {
		const text = ui.getEditorText();
		this.awaited++;
		const items = await request.catch(() => null);
		this.awaited--;
		// Pi drops an answer to a text that has changed.
		if (text === ui.getEditorText()) this.listedFor = items?.length ? text : undefined;
		return items;
	}

	/** Watches the keys until the returned function is called. */
	guard(ui: UI, inEditor: () => boolean): () => void {
		return ui.onTerminalInput((key) => {
			if (!matchesKey(key, "enter") || !inEditor()) return undefined;
			const text = ui.getEditorText();
			const outdated = this.awaited > 0 || (this.listedFor ?? text) !== text;
			// Setting the text closes the list.
			if (outdated && text.startsWith("/agy")) ui.setEditorText(text);
			this.listedFor = undefined;
			return undefined;
		});
	}
}
