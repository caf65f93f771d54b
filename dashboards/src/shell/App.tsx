import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { Icon, type IconName } from "../components/Icon";
import { Empty } from "../components/States";
import { HoldingsContext, useHoldingsQuery } from "../lib/holdings";
import { linkTo, route } from "../lib/router";
import { readToken, readTokenRefused, signOut } from "../lib/session";
import { useStore } from "../lib/store";
import { theme, toggleTheme } from "../lib/theme";
import { Drawers } from "../records/Drawers";
import { helpIsOpen, KeyboardHelp } from "./Keyboard";
import { firstScreen, sections } from "./screens";
import { Brand, SignIn } from "./SignIn";

function Tool({ icon, label, onClick }: { icon: IconName; label: string; onClick: () => void }) {
  return (
    <button class="quiet" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

function Sidebar({ screen }: { screen: string }) {
  const dark = useStore(theme) === "dark";
  return (
    <aside class="sidebar">
      <Brand />
      <nav aria-label="Screens">
        {sections.map((section) => (
          <a class="nav-link" href={linkTo(firstScreen(section))} aria-current={Object.hasOwn(section.screens, screen)}>
            <Icon name={section.icon} />
            {section.label}
          </a>
        ))}
      </nav>
      <footer>
        <Tool icon={dark ? "sun" : "moon"} label={dark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
        <Tool icon="keyboard" label="Keyboard shortcuts" onClick={() => helpIsOpen.set(true)} />
        <Tool icon="exit" label="Forget the tokens" onClick={signOut} />
      </footer>
    </aside>
  );
}

function NoSuchScreen() {
  return (
    <Empty icon="search" title="There is no such screen">
      <a class="button" href={linkTo("overview")}>
        Go to the overview
      </a>
    </Empty>
  );
}

/** Keeps a fault in one screen from taking the menu with it. */
function Guard({ children }: { children: ComponentChildren }) {
  const caught: unknown[] = useErrorBoundary((error) => reportError(error));
  if (!(caught[0] instanceof Error)) return <>{children}</>;
  return (
    <Empty tone="bad" title="This screen cannot be shown">
      <p>{caught[0].message}</p>
    </Empty>
  );
}

function Shell() {
  const { screen } = useStore(route);
  const Screen = sections.find(({ screens }) => Object.hasOwn(screens, screen))?.screens[screen] ?? NoSuchScreen;
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [screen]);
  return (
    <HoldingsContext.Provider value={useHoldingsQuery()}>
      <div class="shell">
        <Sidebar screen={screen} />
        <main>
          <Guard key={screen}>
            <Screen />
            <Drawers />
          </Guard>
        </main>
      </div>
      <KeyboardHelp />
    </HoldingsContext.Provider>
  );
}

export function App() {
  const [token, refused] = [useStore(readToken), useStore(readTokenRefused)];
  return token && !refused ? <Shell key={token} /> : <SignIn refused={refused} />;
}
