// Strokes on a 24 by 24 grid.
const paths = {
  overview: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  violation: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM12 8v4.5M12 15.8v.2",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  events: "M2.5 12H7l3-7.5 4 15 3-7.5h4.5",
  object: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  manual: "M12 4a4 4 0 100 8 4 4 0 000-8zM4.5 20.5c.5-3.5 3.5-5.5 7.5-5.5s7 2 7.5 5.5",
  automation: "M13 3L5 13.5h6L10.5 21 19 10h-6z",
  controller: "M19.5 10.5A7.7 7.7 0 005.5 7.7M5 3.5V8h4.5M4.5 13.5a7.7 7.7 0 0014 2.8M19 20.5V16h-4.5",
  eye: "M2.5 12Q6 5.5 12 5.5t9.5 6.5Q18 18.5 12 18.5T2.5 12zM12 9.2a2.8 2.8 0 100 5.6 2.8 2.8 0 000-5.6z",
  blind: "M2.5 12Q6 5.5 12 5.5t9.5 6.5Q18 18.5 12 18.5T2.5 12zM4 3.5l16 17",
  report: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
  sun: "M12 8a4 4 0 100 8 4 4 0 000-8zM12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
  moon: "M20 14.5A8.3 8.3 0 019.5 4 8.3 8.3 0 1020 14.5z",
  keyboard: "M2.5 6h19v12h-19zM6.5 10h.1M10.2 10h.1M13.8 10h.1M17.5 10h.1M8 14.3h8",
  exit: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L20 20",
  clock: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17zM12 7.5V12l3 2",
  refresh: "M19.5 9A8 8 0 1020 13M20 4v5h-5",
  close: "M6 6l12 12M18 6L6 18",
  check: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17zM8.3 12.3l2.5 2.5 5-5.3",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.2",
  info: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17zM12 11v5M12 7.8V8",
  unknown: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17zM9.7 9.7c.3-2.6 4.7-2.6 4.7.2 0 1.7-2.4 1.7-2.4 3.4M12 16.3v.2",
  chevron: "M9 6l6 6-6 6",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M4.5 20h15",
  key: "M8 11a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM11.3 12.3L20 3.5M16.5 7l3 3",
  shell: "M5 7l5 5-5 5M12.5 17.5H19",
  undo: "M8 4L3.5 8.5 8 13M3.5 8.5H15a5.5 5.5 0 010 11h-4",
  play: "M7 4.5v15L19 12z",
  pause: "M8 5v14M16 5v14",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
