// Which keys belong to the page's own controls, and not to the game.

const INPUTS_WITHOUT_TEXT = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;
const BUTTONS = /^(a|button|color|file|image|link|reset|submit|summary)$/;
const SWITCHES = /^(checkbox|switch)$/;
const CHOOSERS =
  /^(audio|grid(cell)?|listbox|menu.*|option|radio(group)?|range|scrollbar|slider|tab|tree.*|video)$/;
const TYPED_ROLES = /^(combobox|searchbox|spinbutton|textbox)$/;

const PRESSING_KEYS = /^(Space|Enter|NumpadEnter|Tab)$/;
const MOVING_KEYS = /^(Arrow.+|Home|End|PageUp|PageDown)$/;

/** What an element is to the keyboard: its role, an input's type, or else its tag. */
function roleOf(element: HTMLElement): string {
  const { localName = "", type } = element as HTMLInputElement;
  const role = element.getAttribute?.("role") ?? (localName === "input" ? type : localName);
  return role.trim().toLowerCase();
}

function takesText(element: HTMLElement): boolean {
  const { tagName, type = "", isContentEditable } = element as HTMLInputElement;
  if (tagName === "INPUT") return !INPUTS_WITHOUT_TEXT.test(type);
  return (
    tagName === "TEXTAREA" ||
    tagName === "SELECT" ||
    isContentEditable ||
    TYPED_ROLES.test(roleOf(element))
  );
}

/** Whether the element does something with this key. */
function usesKey(element: HTMLElement, code: string): boolean {
  const role = roleOf(element);
  if (CHOOSERS.test(role)) return MOVING_KEYS.test(code) || PRESSING_KEYS.test(code);
  return (
    ((BUTTONS.test(role) || SWITCHES.test(role)) && PRESSING_KEYS.test(code)) || takesText(element)
  );
}

/** An event's path ends in the window, where `matches` is any element that has that id. */
const isModal = (target: EventTarget): boolean =>
  target instanceof Element && target.matches("dialog:modal, [aria-modal=true]");

/** Follows how the page's controls got the focus. */
export class Focus {
  /** A button that was clicked keeps the focus, and the player's next Space is not meant for it. */
  #clicked = new WeakSet<EventTarget>();

  constructor() {
    const focused = document.activeElement;
    if (focused && !focused.matches(":focus-visible")) this.#clicked.add(focused);
  }

  /** A click on a canvas takes the keys from a control, though an engine prevents its default. */
  pointerDown(event: Event): void {
    const path = event.composedPath();
    for (const target of path) this.#clicked.add(target);
    const focused = document.activeElement as HTMLElement | null;
    if ((path[0] as Element).tagName === "CANVAS" && focused && !path.includes(focused)) {
      focused.blur();
    }
  }

  /** Whether a key that goes down is the page's. */
  takesKey(event: KeyboardEvent): boolean {
    // The path sees into a shadow root, where `target` does not.
    const path = event.composedPath() as HTMLElement[];
    const focused = path[0] as HTMLElement;
    const modal = path.find(isModal);
    // A dialog with a canvas in it may be where the game is played.
    if (modal && !modal.querySelector("canvas")) return true;
    if (this.#clicked.has(focused) && BUTTONS.test(roleOf(focused))) return false;
    return usesKey(focused, event.code);
  }

  /** The player is moving the focus with the keyboard, and means to use what they reach. */
  tabbed(): void {
    this.#clicked = new WeakSet();
  }
}
