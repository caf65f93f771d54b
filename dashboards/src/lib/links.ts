import { linkTo, linkWith, type Params } from "./router";
import type { Located, ObjectKey } from "./types";

/** The parameters that open a drawer over any screen, all unset. */
export const noDrawer: Params = { violation: "", request: "", time: "", item: "" };

export function violationLink({ id }: { id: string }): string {
  return linkWith({ ...noDrawer, violation: id });
}

/** Callers choose audit IDs and may reuse them, and one request may delete many objects: time and name tell which. */
export function requestLink(request: { auditID: string; time?: string; object?: ObjectKey }): string {
  return linkWith({ ...noDrawer, request: request.auditID, time: request.time, item: request.object?.name });
}

export function actorLink(name: string): string {
  return linkTo("actor", { name });
}

export function objectLink({ cluster, object }: Located): string {
  const { resource, group, namespace, name } = object;
  return linkTo("object", { in: cluster, resource: `${resource}.${group || "core"}`, namespace, name });
}

export function objectName({ object, subresource }: Located): string {
  return [object.resource, object.name, subresource].filter(Boolean).join("/");
}
