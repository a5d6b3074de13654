/** The work that is open, kept in step with the address bar and the shelf. */

import { fragmentOf, LinkError, workIn } from "./link.ts";
import * as shelf from "./shelf.ts";
import { hush, warn } from "./status.ts";
import { BLANK, changed, type Work } from "./work.ts";

const ADDRESS_DELAY = 350; // Milliseconds. Safari refuses more than three changes a second.

/** `change` is null when other work has been opened. */
type Watcher = (work: Work, change: Partial<Work> | null) => void;

export class Session {
  work = BLANK;
  private place?: shelf.Kept;
  /** The id of its place, or of the one that it will get: a reload may come just after an edit. */
  private id = shelf.newId();
  private addressing?: ReturnType<typeof setTimeout>;
  /** While a link is unpacked, the address is that link's, though the old work may still change. */
  private isUnpacking = false;
  private withdrawWarning?: () => void;
  private readonly watchers: Watcher[] = [];

  watch(watcher: Watcher) {
    this.watchers.push(watcher);
  }

  /** Opens what the address names; or else the latest work; or else this. */
  async begin(first: Work) {
    addEventListener("popstate", () => this.followAddress(first));
    addEventListener("storage", () => this.moveIfOverwritten());
    addEventListener("pageshow", () => this.moveIfOverwritten()); // A page in the cache hears nothing.
    addEventListener("blur", () => this.addressing && this.link()); // To copy the address, perhaps.
    // If the address changes while a reload is under way, Chromium loses the history's state.
    addEventListener("beforeunload", () => this.stopAddressing());
    await this.followAddress(first);
  }

  /** Back returns to what was open before. */
  open(work: Work, place?: shelf.Kept) {
    this.link();
    history.pushState(null, "");
    this.show(work, place);
  }

  /** Work gets a place on the shelf when it is edited. A change of view gives it none. */
  change(change: Partial<Work>) {
    const { place } = this;
    this.work = changed(this.work, change);
    const isEdit = ["source", "settings", "rules"].some((field) => field in change);
    if (isEdit || (place && shelf.kept(place.id))) {
      const { work, id } = this;
      this.store(() => (place ? shelf.keep(work, place) : shelf.add(work, Date.now(), id)));
    }
    clearTimeout(this.addressing);
    this.addressing = setTimeout(() => this.link(), ADDRESS_DELAY);
    for (const watcher of this.watchers) watcher(this.work, change);
  }

  /** Text that is typed over freshly opened work is new work, and the old keeps its place. */
  typeOver(source: string) {
    this.link();
    history.pushState(null, "");
    [this.work, this.place, this.id] = [BLANK, undefined, shelf.newId()];
    this.change({ source });
  }

  /** Puts the work in the address bar, and gives that address. */
  link(): string {
    this.stopAddressing();
    const address = new URL(fragmentOf(this.work), location.href).href;
    history.replaceState({ id: this.id }, "", address);
    return address;
  }

  private stopAddressing() {
    clearTimeout(this.addressing);
    this.addressing = undefined;
  }

  private async followAddress(first: Work) {
    this.stopAddressing();
    const own = history.state?.id ? shelf.lastSeen(history.state.id) : undefined;
    if (own) return this.show(own.work, own);
    const { hash } = location;
    this.isUnpacking = true;
    const linked = hash.length > 1 ? await workIn(hash).catch((error: LinkError) => error) : null;
    this.isUnpacking = false;
    if (hash !== location.hash) return; // Other work was opened while this link was unpacked.
    if (linked && !(linked instanceof LinkError)) return this.show(linked);
    if (linked && this.work !== BLANK) {
      this.link();
    } else {
      const [latest] = shelf.allKept();
      this.show(latest?.work ?? first, latest);
    }
    if (linked) warn(linked.message);
  }

  private show(work: Work, place?: shelf.Kept) {
    hush();
    [this.work, this.place, this.id] = [work, place, place?.id ?? shelf.newId()];
    if (place) shelf.noteSeen(place);
    this.moveIfOverwritten();
    for (const watcher of this.watchers) watcher(work, null);
    this.link();
  }

  private moveIfOverwritten() {
    const { place } = this;
    if (place && shelf.isOverwritten(place)) this.store(() => shelf.add(this.work, place.time));
  }

  private store(put: () => shelf.Kept) {
    try {
      this.place = put();
      this.id = this.place.id;
      shelf.noteSeen(this.place);
      shelf.askToPersist();
      this.withdrawWarning?.();
    } catch {
      // The shelf may hold an older version, so a reload must go by the address.
      if (this.place) [this.place, this.id] = [undefined, shelf.newId()];
      this.withdrawWarning = warn(
        "This browser will not store your work. Keep its link, or download the file.",
      );
    }
    if (history.state?.id !== this.id && !this.isUnpacking) this.link();
  }
}
