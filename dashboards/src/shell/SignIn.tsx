import { Notice } from "../components/States";
import { formValues, useAutofocus } from "../lib/forms";
import { signIn } from "../lib/session";

export function Brand() {
  return (
    <a class="brand" href="#/overview">
      <img src="icon.svg" alt="" width="26" height="26" />
      kubewitness
    </a>
  );
}

export function SignIn({ refused }: { refused: boolean }) {
  return (
    <form class="panel sign-in" onSubmit={(event) => signIn(formValues(event).token ?? "")}>
      <Brand />
      {refused && <Notice tone="bad" title="The server refused that token." />}
      <label class="field">
        Read token
        <input name="token" type="password" autocomplete="off" required ref={useAutofocus<HTMLInputElement>()} />
      </label>
      <button class="primary">Open the dashboard</button>
      <p class="sub">
        It is in the file given as <code>--read-token-file</code>, by default <code>kubewitness.db.read-token</code>.
        This tab keeps it until it closes.
      </p>
    </form>
  );
}
