import { Store } from "./store";

/** A bearer token, kept until the tab closes. */
function keptToken(key: string): Store<string> {
  const token = new Store(sessionStorage.getItem(key) ?? "");
  token.listeners.add((value) => (value ? sessionStorage.setItem(key, value) : sessionStorage.removeItem(key)));
  return token;
}

export const readToken = keptToken("kubewitness.readToken");
export const adminToken = keptToken("kubewitness.adminToken");
export const readTokenRefused = new Store(false);

export function signIn(token: string): void {
  readTokenRefused.set(false);
  readToken.set(token);
}

export function signOut(): void {
  adminToken.set("");
  readToken.set("");
}

/** Takes the token from the link that `serve` prints, and out of the address bar. */
export function takeTokenFromLocation(): void {
  if (!location.hash.startsWith("#token=")) return;
  // In a fragment "+" is itself, not a space.
  signIn(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") ?? "");
  history.replaceState(null, "", "#/overview");
}
