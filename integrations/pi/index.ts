// Gives Pi locum's tools, /agy and agy as a model. This only relays: the locum binary decides everything.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { piMessagesApi } from "@earendil-works/pi-ai/compat";
import type {
	AgentToolResult,
	ExtensionAPI,
	ExtensionContext,
	ProviderModelConfig,
	Theme,
	ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { type AutocompleteItem, isKeyRelease, matchesKey, Text, truncateToWidth } from "@earendil-works/pi-tui";
import { editorFocus, offer, Suggestions } from "./keyboard.ts";
import { Link } from "./link.ts";
import { note } from "./note.ts";

/** What a person sees of an entry or a message. */
type Shown = { text?: string; display?: string };
type Dialog = { title: string; message: string; options: string[] };
type Greeting = { inside: boolean; models: ProviderModelConfig[] };
type Tool = Pick<ToolDefinition, "name" | "label" | "description" | "parameters">;
type ToolResult = AgentToolResult<unknown>;

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** LOCUM_BIN wins. Next come the binary that `locum install pi` named, the one that an npm package carries, and PATH. */
function findBinary(): string {
	const installed = existsSync(beside("locum-path")) ? readFileSync(beside("locum-path"), "utf8").trim() : "";
	return process.env.LOCUM_BIN || [installed, beside("bin/locum")].find(existsSync) || "locum";
}

/** Reports whether another copy of this extension is already at work in this Pi. */
function taken(pi: ExtensionAPI): boolean {
	const question = { taken: false };
	pi.events.emit("locum:taken", question);
	return question.taken;
}

function take(pi: ExtensionAPI): void {
	const release = pi.events.on("locum:taken", (question) => Object.assign(question as object, { taken: true }));
	pi.on("session_shutdown", release);
}

export default async function locum(pi: ExtensionAPI): Promise<void> {
	if (taken(pi)) return;
	const relay = new Relay(pi);
	try {
		const late = sleep(20_000, undefined, { ref: false }).then(() => Promise.reject(new Error("it did not answer")));
		const { inside, models } = await Promise.race([relay.link.request<Greeting>("hello", {}), late]);
		if (inside) return relay.link.close();
		take(pi);
		relay.register(models);
	} catch (error) {
		// A throw here would stop Pi from starting.
		void relay.link.finish();
		explainAbsence(pi, error);
	}
}

function explainAbsence(pi: ExtensionAPI, error: unknown): void {
	const text = `locum did not start (${(error as Error).message}). Put locum on PATH or set LOCUM_BIN, then /reload.`;
	const explain = async (_: unknown, ctx: ExtensionContext) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
	pi.on("session_start", (event, ctx) => {
		if (taken(pi)) return;
		take(pi);
		pi.registerCommand("agy", { description: "Needs the locum binary", handler: explain });
		if (ctx.hasUI) return explain(event, ctx);
	});
}

/** What a tool's card shows: all of the result, or else locum's own summary, or else its first lines. */
function card(result: ToolResult, expanded: boolean, theme: Theme): string {
	const display = (result.details as Shown | undefined)?.display;
	if (display && !expanded) return display;
	const lines = result.content.flatMap((block) => (block.type === "text" ? block.text.trimEnd().split("\n") : []));
	const hidden = expanded ? [] : lines.splice(16);
	if (hidden.length > 0) lines.push(`… ${hidden.length} more lines`);
	return lines.map((line) => theme.fg("toolOutput", line)).join("\n");
}

class Relay {
	readonly link: Link;
	private ctx!: ExtensionContext;
	private models: ProviderModelConfig[] = [];
	private readonly suggestions = new Suggestions();
	private inEditor = () => false;
	private unguard?: () => void;
	private aborted = false;
	private unwatchEsc?: () => void;

	constructor(private readonly pi: ExtensionAPI) {
		this.link = new Link(findBinary(), this.callbacks(), () => {
			const ctx = this.ctx as ExtensionContext | undefined;
			return {
				cwd: ctx?.cwd ?? process.cwd(),
				mode: ctx?.mode,
				hasUI: ctx?.hasUI,
				trusted: ctx?.isProjectTrusted(),
				session: ctx?.sessionManager.getSessionId(),
				provider: ctx?.model?.provider,
				model: ctx?.model?.id,
				thinking: ctx?.thinkingLevel,
			};
		});
	}

	private callbacks() {
		const { pi } = this;
		return {
			confirm: (d: Dialog, signal: AbortSignal) => this.ctx.ui.confirm(d.title, d.message, { signal }),
			select: (d: Dialog, signal: AbortSignal) => this.ctx.ui.select(d.title, d.options, { signal }),
			offer: async (d: Dialog, signal: AbortSignal) => {
				const { ui, mode } = this.ctx;
				if (mode === "tui") return offer(ui, this.inEditor, d.title, d.options, signal);
				return { picked: await ui.select(d.title, d.options, { signal }) };
			},
			rows: (lines: string[]) => this.showRows(lines),
			editor: (d: Dialog) => this.ctx.ui.editor(d.title),
			warn: (text: string) => (this.ctx.hasUI ? this.ctx.ui.notify(text, "warning") : console.error(text)),
			status: (s: { key: string; text?: string }) => this.ctx.ui.setStatus(s.key, s.text),
			entry: (data: Shown) => {
				pi.appendEntry("locum", data);
				if (this.ctx.mode === "rpc") this.ctx.ui.notify(data.text ?? "");
				if (this.ctx.mode === "print") console.error(data.text);
			},
			message: (m: { content: string; details: Shown; wake: boolean }) =>
				pi.sendMessage(
					{ customType: "locum", content: m.content, details: m.details, display: true },
					{ triggerTurn: m.wake, deliverAs: "followUp" },
				),
			activity: () => ({ busy: !this.ctx.isIdle(), aborted: this.aborted }),
			transcript: () => this.ctx.sessionManager.buildContextEntries(),
			models: (models: ProviderModelConfig[]) => this.provide(models),
		};
	}

	register(models: ProviderModelConfig[]): void {
		const { pi, link } = this;
		this.provide(models);
		pi.registerCommand("agy", {
			description: "Delegate a task to agy; also diff, apply, sessions, agents, usage, doctor, setup and bridge",
			getArgumentCompletions: (text) => this.suggestions.fetch(this.ctx.ui, link.request<AutocompleteItem[]>("complete", { text })),
			handler: (text) => this.command(text),
		});
		const render = (shown?: Shown) => note(shown?.display ?? shown?.text ?? "");
		pi.registerEntryRenderer<Shown>("locum", (entry) => render(entry.data));
		pi.registerMessageRenderer<Shown>("locum", (message) => render(message.details));

		pi.on("resources_discover", () => ({ skillPaths: [beside("skills")] }));
		pi.on("session_start", (_, ctx) => this.start(ctx));
		pi.on("session_shutdown", () => {
			this.unwatchEsc?.();
			this.unguard?.();
			return link.finish();
		});
		pi.on("agent_start", () => this.unwatchEsc?.());
		pi.on("agent_settled", async (event) => {
			this.aborted = event.aborted;
			await link.request("settled", {}).catch(() => {});
		});
	}

	// Tools come this late because a name that two extensions claim while loading stops Pi.
	private async start(ctx: ExtensionContext): Promise<void> {
		this.ctx = ctx;
		if (ctx.mode === "tui") {
			this.inEditor = editorFocus(ctx.ui);
			this.unguard = this.suggestions.guard(ctx.ui, this.inEditor);
		}
		const tools = await this.link.request<Tool[]>("start", {
			tools: this.pi.getAllTools().map((tool) => tool.name),
			commands: this.pi.getCommands().map(({ name, sourceInfo }) => ({ name, source: sourceInfo.source })),
		});
		for (const tool of tools) {
			this.pi.registerTool({
				...tool,
				execute: (_, args, signal, onUpdate) => this.execute({ name: tool.name, args }, signal, onUpdate),
				renderResult: (result, { expanded }, theme) => new Text(card(result, expanded, theme), 0, 0),
			});
		}
	}

	// Pi also aborts its tools when it exits, which must not cancel their runs. It says why only afterwards.
	private execute(call: object, signal?: AbortSignal, onUpdate?: (update: ToolResult) => void): Promise<ToolResult> {
		const close = () => this.link.close();
		const closeIfQuitting = () => {
			if (this.ctx.mode === "tui" ? !process.stdin.isRaw : this.ctx.mode === "rpc" && process.stdin.readableEnded) close();
		};
		const exits = (["SIGTERM", "SIGHUP"] as const).filter((name) => process.listenerCount(name) > 0);
		for (const name of exits) process.prependOnceListener(name, close);
		signal?.addEventListener("abort", closeIfQuitting);
		return this.link.request<ToolResult, ToolResult>("tool", call, signal, onUpdate).finally(() => {
			for (const name of exits) process.off(name, close);
			signal?.removeEventListener("abort", closeIfQuitting);
		});
	}

	// Pi's terminal holds back what the user sends until a command returns, so there it returns at once.
	private async command(text: string): Promise<void> {
		if (this.ctx.mode !== "tui") return this.link.request("command", { text });
		const abort = new AbortController();
		const unwatch = this.watchEsc(abort);
		this.link
			.request("command", { text }, abort.signal)
			.catch((error) => this.link.open && this.ctx.ui.notify(error.message, "error"))
			.finally(() => this.unwatchEsc === unwatch && unwatch());
	}

	// Pi gives a command no abort signal. Esc is one, until the user turns to the model or to another command.
	private watchEsc(abort: AbortController): () => void {
		const { ui } = this.ctx;
		this.unwatchEsc?.();
		const stop = ui.onTerminalInput((key) => {
			if (!matchesKey(key, "escape") || isKeyRelease(key)) return undefined;
			if (!this.inEditor() || !this.ctx.isIdle() || ui.getEditorText() !== "") return undefined;
			abort.abort();
			return { consume: true };
		});
		ui.setStatus("locum-esc", ui.theme.fg("dim", "(esc to cancel)"));
		this.unwatchEsc = () => {
			stop();
			ui.setStatus("locum-esc", undefined);
			this.unwatchEsc = undefined;
		};
		return this.unwatchEsc;
	}

	/** Shows a row above the editor for each live run. In a terminal, a long row is cut and does not wrap. */
	private showRows(lines: string[]): void {
		const { ui, mode } = this.ctx;
		const render = (width: number) => lines.map((line) => truncateToWidth(` ${line}`, width, "…"));
		if (lines.length === 0) ui.setWidget("locum-runs", undefined);
		else if (mode === "tui") ui.setWidget("locum-runs", () => ({ render, invalidate() {} }));
		else ui.setWidget("locum-runs", lines);
	}

	private provide(models: ProviderModelConfig[]): void {
		this.models = models;
		this.pi.registerProvider("antigravity", {
			name: "Antigravity (agy)",
			api: "locum-agy",
			// Pi wants both, and neither is used.
			baseUrl: "http://locum.invalid",
			apiKey: "unused",
			models,
			refreshModels: async ({ allowNetwork, signal }) => {
				if (allowNetwork) this.models = await this.link.request("models", {}, signal);
				return this.models;
			},
			streamSimple: (model, context, options) =>
				piMessagesApi().streamSimple(model, context, { ...options, fetch: async (_, init) => this.stream(init) }),
		});
	}

	/** Passes locum's events to Pi as the body of a response. No port is opened. */
	private stream(init?: RequestInit): Response {
		const body = new ReadableStream<Uint8Array>({
			start: (events) => {
				const relay = (event: unknown) => events.enqueue(Buffer.from(`data: ${JSON.stringify(event)}\n\n`));
				this.link
					.request("stream", String(init?.body), init?.signal ?? undefined, relay)
					.then(() => events.close())
					.catch((error) => events.error(error));
			},
		});
		return new Response(body, { headers: { "content-type": "text/event-stream" } });
	}
}
