import { setTimeout as sleep } from "node:timers/promises";

/** Retries `attempt` until it stops throwing, and returns its result or its last error. */
export async function eventually<T>(attempt: () => T | Promise<T>, seconds = 60): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

/** Runs a controller's `reconcile` again and again. */
export class Loop {
  private paused = false;
  private stopped = false;
  private pass: Promise<void> = Promise.resolve();
  private lastError?: string;
  private readonly finished: Promise<void>;

  constructor(private readonly reconcile: () => Promise<void>) {
    this.finished = this.run();
  }

  /** Resolves once the current pass is over; no other starts until `resume`. */
  public async pause(): Promise<void> {
    this.paused = true;
    await this.pass;
  }

  /** Resolves once a pass that started after this call is over. */
  public async nextPass(): Promise<void> {
    const current = this.pass;
    while (this.pass === current) await sleep(50);
    await this.pass;
  }

  public resume(): void {
    this.paused = false;
  }

  public async stop(): Promise<void> {
    this.stopped = true;
    await this.finished;
  }

  private async run(): Promise<void> {
    while (!this.stopped) {
      await sleep(200);
      if (this.paused) continue;
      this.pass = this.reconcile().catch((error) => this.report(error));
      await this.pass;
    }
  }

  /** Losing a race for an object is routine, and the next pass puts it right. */
  private report(error: Error & { status?: number }): void {
    const lostRace = error.status === 404 || error.status === 409;
    if (lostRace || error.message === this.lastError) return;
    this.lastError = error.message;
    process.stderr.write(`A sandbox controller failed and will retry: ${error.stack}\n`);
  }
}
