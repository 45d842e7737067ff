// One locum process, and the JSON lines to and from it. internal/front/pi/wire is the other end.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";

const protocol = "2";

/** What locum may call by name. The signal withdraws the call. */
export type Callbacks = Record<string, (args: never, signal: AbortSignal) => unknown>;

interface Incoming {
	id?: number;
	event?: unknown;
	result?: unknown;
	error?: string;
	call?: number;
	name?: string;
	args?: unknown;
	withdraw?: number;
}

interface Pending {
	resolve(result: unknown): void;
	reject(error: Error): void;
	onEvent?(event: unknown): void;
}

const handles = (child: ChildProcessWithoutNullStreams) => [child, child.stdout as Socket, child.stderr as Socket];

export class Link {
	open = true;
	private child?: ChildProcessWithoutNullStreams;
	private serial = 0;
	private readonly pending = new Map<number, Pending>();
	private readonly calls = new Map<number, AbortController>();

	constructor(
		private readonly binary: string,
		private readonly callbacks: Callbacks,
		private readonly state: () => unknown,
	) {}

	/** Asks locum, which also answers after an abort. A string is JSON already. A process that has died is started again. */
	request<Result, Event = never>(
		method: string,
		params: object | string,
		signal?: AbortSignal,
		onEvent?: (event: Event) => void,
	): Promise<Result> {
		const id = ++this.serial;
		const cancel = () => this.send({ cancel: id });
		return new Promise<Result>((resolve, reject) => {
			if (!this.open) throw new Error("the session has ended");
			this.child ??= this.start();
			this.pending.set(id, { resolve, reject, onEvent });
			this.holdPi();
			this.send({ id, method, pi: this.state() }, typeof params === "string" ? params : JSON.stringify(params));
			if (signal?.aborted) cancel();
			signal?.addEventListener("abort", cancel);
		}).finally(() => {
			signal?.removeEventListener("abort", cancel);
			this.pending.delete(id);
			this.holdPi();
		});
	}

	/** Tells locum to stop. Its runs go on. */
	close(): void {
		this.open = false;
		this.child?.stdin.end();
		for (const call of this.calls.values()) call.abort();
	}

	/** Closes, and gives locum a moment to put agy's conversation away, where the next session will look for it. */
	async finish(): Promise<void> {
		this.close();
		const child = this.child;
		if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
		child.ref();
		await once(child, "exit", { signal: AbortSignal.timeout(3000) }).catch(() => {});
		for (const handle of handles(child)) handle.unref();
	}

	private start(): ChildProcessWithoutNullStreams {
		// Detached, it hears of Pi's end only by the end of its input, however Pi ends.
		const child = spawn(this.binary, ["__pi", protocol], { detached: true });
		let complaint = "";
		const ended = (why: string) => {
			if (this.child !== child) return;
			this.child = undefined;
			for (const request of this.pending.values()) request.reject(new Error(why));
			for (const call of this.calls.values()) call.abort();
		};
		child.on("error", (error) => ended(error.message));
		child.on("close", () => ended(complaint.trim() || "locum stopped unexpectedly; its runs go on"));
		child.stdin.on("error", () => {});
		child.stderr.on("data", (data) => {
			complaint = `${complaint}${data}`.slice(0, 2000);
		});
		createInterface({ input: child.stdout }).on("line", (line) => {
			try {
				this.receive(JSON.parse(line));
			} catch {
				// Neither a wrapper script's chatter nor a reader that has gone may crash Pi.
			}
		});
		return child;
	}

	/** The process keeps Pi alive only while it owes an answer. */
	private holdPi(): void {
		const child = this.child;
		if (!child?.pid || !this.open) return;
		for (const handle of handles(child)) {
			if (this.pending.size > 0) handle.ref();
			else handle.unref();
		}
	}

	private send(message: object, params = ""): void {
		if (this.open) this.child?.stdin.write(`${JSON.stringify(message)}\t${params}\n`);
	}

	private receive(message: Incoming): void {
		const request = this.pending.get(message.id ?? 0);
		if (message.name) void this.answer(message.name, message.args, message.call);
		else if (message.withdraw) this.calls.get(message.withdraw)?.abort();
		else if (message.event) request?.onEvent?.(message.event);
		else if (message.error) request?.reject(new Error(message.error));
		else request?.resolve(message.result);
	}

	private async answer(name: string, args: unknown, reply = 0): Promise<void> {
		if (!this.open) return;
		const call = new AbortController();
		if (reply) this.calls.set(reply, call);
		try {
			const result = await this.callbacks[name](args as never, call.signal);
			if (reply) this.send({ reply, result });
		} catch (error) {
			if (reply) this.send({ reply, error: String(error) });
		}
		this.calls.delete(reply);
	}
}
