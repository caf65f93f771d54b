import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  title: string;
  /** A drawer slides in at the side; anything else is a small box in the middle. */
  drawer?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal: the browser keeps the focus inside, closes it on Escape, and gives the focus back. */
export function Dialog({ title, drawer, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  const cancel = (event: Event) => {
    if (event.target !== dialog.current) return;
    event.preventDefault();
    onClose();
  };
  return (
    <dialog ref={dialog} class={drawer ? "drawer" : "box"} aria-label={title} onCancel={cancel} onMouseDown={cancel}>
      <div class="dialog-frame" tabIndex={-1} autofocus={drawer}>
        <header>
          <h2>{title}</h2>
          <button class="quiet" aria-label="Close" title="Close (Esc)" onClick={onClose}>
            <Icon name="close" />
          </button>
        </header>
        <div class="dialog-body">{children}</div>
      </div>
    </dialog>
  );
}
