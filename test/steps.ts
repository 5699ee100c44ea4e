type Step = (title: string, run: () => unknown) => void;

/**
 * Gives a `test` for tests that build on one another, as they do when they share a deployed stack.
 * A step that is selected alone, with `-t`, first runs the steps before it.
 */
export function stepsInOrder(): Step {
  let previous = async (): Promise<unknown> => undefined;
  return (title, run) => {
    const earlier = previous;
    let result: Promise<unknown> | undefined;
    // An earlier step reports its own failure.
    const runOnce = () =>
      (result ??= earlier()
        .catch(() => {})
        .then(() => run()));
    previous = runOnce;
    test(title, runOnce);
  };
}
