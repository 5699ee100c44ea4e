import { InputError } from "../../terraform/errors";

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** A template that cannot be rendered. The message never shows a value, which might be a secret. */
export class TemplateError extends InputError {
  /** The outermost action that led to `at`, through `template` or `include`. */
  calledFrom?: Place;

  /** @param at is filled in by the evaluator when a function throws */
  constructor(
    message: string,
    public at?: Place,
  ) {
    super(message);
  }
}

/** A function's complaint, as the rest of a sentence that starts with the function's name. */
export class ArgumentError extends Error {}

/** A template that went past a limit. Nothing carries on after it. */
export class LimitError extends TemplateError {}

/** A call that Go could have made. It is no error unless its result is used. */
export class NotAvailable extends TemplateError {}
