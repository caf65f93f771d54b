import type { FunctionComponent } from "preact";
import type { IconName } from "../components/Icon";
import { ActorScreen } from "../screens/Actor";
import { ActorsScreen } from "../screens/Actors";
import { CoverageScreen } from "../screens/Coverage";
import { EditsScreen } from "../screens/Edits";
import { EventsScreen } from "../screens/Events";
import { ObjectScreen } from "../screens/Object";
import { ObjectsScreen } from "../screens/Objects";
import { OverviewScreen } from "../screens/Overview";
import { ReportsScreen } from "../screens/Reports";
import { ViolationsScreen } from "../screens/Violations";

interface Section {
  label: string;
  icon: IconName;
  /** Pressed after "g". */
  key: string;
  /** By their names in the URL. The menu leads to the first. */
  screens: Record<string, FunctionComponent>;
}

export const sections: Section[] = [
  { label: "Overview", icon: "overview", key: "o", screens: { overview: OverviewScreen } },
  { label: "Violations", icon: "violation", key: "v", screens: { violations: ViolationsScreen } },
  { label: "Edits", icon: "edit", key: "d", screens: { edits: EditsScreen } },
  { label: "Objects", icon: "object", key: "b", screens: { objects: ObjectsScreen, object: ObjectScreen } },
  { label: "Actors", icon: "manual", key: "a", screens: { actors: ActorsScreen, actor: ActorScreen } },
  { label: "Events", icon: "events", key: "e", screens: { events: EventsScreen } },
  { label: "Coverage", icon: "eye", key: "c", screens: { coverage: CoverageScreen } },
  { label: "Reports", icon: "report", key: "r", screens: { reports: ReportsScreen } },
];

export function firstScreen(section: Section): string {
  return Object.keys(section.screens)[0] ?? "";
}
