/** A plan's place in a queue. */
export interface Turn {
  /** Null while a step of another plan is under way, or an earlier plan has work. Otherwise, what to call when the step ends. */
  beginStep(): (() => void) | null;
  /** The plan has nothing to do for now. */
  standAside(): void;
  /** Calls back when `beginStep` is worth asking again, until the returned function is called. */
  watch(onChange: () => void): () => void;
}

/** The plans of a queue work one at a time. One that gets its answer goes before those behind it, from their next step on. */
export class Turns {
  readonly #wanting = new Set<number>();
  readonly #steps = new Set<{ place: number }>();
  readonly #watchers = new Set<() => void>();

  at(place: number): Turn {
    const tell = (): void => {
      for (const watcher of this.#watchers) watcher();
    };
    return {
      beginStep: (): (() => void) | null => {
        this.#wanting.add(place);
        if (Math.min(...this.#wanting) < place || [...this.#steps].some((step) => step.place !== place)) return null;
        const step = { place };
        this.#steps.add(step);
        return (): void => void (this.#steps.delete(step) && tell());
      },
      standAside: (): void => void (this.#wanting.delete(place) && tell()),
      watch: (onChange): (() => void) => {
        this.#watchers.add(onChange);
        return (): void => void this.#watchers.delete(onChange);
      },
    };
  }
}
