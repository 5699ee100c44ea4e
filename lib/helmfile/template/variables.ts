/** The variables of one block, over those of the blocks around it. */
export class Variables<T> {
  private readonly own = new Map<string, T>();

  constructor(private readonly outer?: Variables<T>) {}

  declare(name: string, value: T): void {
    this.own.set(name, value);
  }

  assign(name: string, value: T): void {
    if (this.own.has(name)) this.own.set(name, value);
    else this.outer?.assign(name, value);
  }

  get(name: string): T | undefined {
    return this.own.has(name) ? this.own.get(name) : this.outer?.get(name);
  }
}
