import { options } from "preact";

// Control characters other than tab and newline, and the invisible ones that hide or reorder text.
const unprintable = /[^\P{Cc}\t\n]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

export function printable(text: string): string {
  return text.replace(unprintable, (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
}

/** Passes every text node through `printable`, so that no screen can forget to. */
export function escapeUnprintableText(): void {
  const next = options.vnode?.bind(options);
  options.vnode = (vnode) => {
    const node: { props: unknown } = vnode;
    if (typeof node.props === "string") node.props = printable(node.props);
    next?.(vnode);
  };
}
