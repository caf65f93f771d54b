import { render } from "preact";
import { escapeUnprintableText } from "./lib/printable";
import { followLocation } from "./lib/router";
import { takeTokenFromLocation } from "./lib/session";
import { applyTheme } from "./lib/theme";
import { App } from "./shell/App";
import { onKeyDown } from "./shell/Keyboard";
import "./styles/index.css";

function onLocation(): void {
  takeTokenFromLocation();
  followLocation();
}

escapeUnprintableText();
applyTheme();
onLocation();
addEventListener("hashchange", onLocation);
addEventListener("keydown", onKeyDown);
render(<App />, document.getElementById("app") ?? document.body);
