const WIDTH = 36;

/** Runs one stage of the demo, on one line. In a terminal, the line shows the time and the progress as they change. */
export async function stage<T>(title: string, work: (report: (progress: string) => void) => Promise<T>): Promise<T> {
  const { stdout } = process;
  const started = Date.now();
  let progress = "";
  const line = () =>
    `${title.padEnd(WIDTH)}${((Date.now() - started) / 1000).toFixed(0).padStart(3)} s  ${progress}`.trimEnd();
  const redraw = () => stdout.write(`\r\x1B[K${line()}`);
  const timer = stdout.isTTY ? setInterval(redraw, 250) : undefined;
  try {
    return await work((text) => void (progress = text));
  } finally {
    clearInterval(timer);
    if (stdout.isTTY) redraw();
    stdout.write(stdout.isTTY ? "\n" : `${line()}\n`);
  }
}
