import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { compact, count, dateTime, sum } from "../lib/format";
import { setParams } from "../lib/router";
import { useStore } from "../lib/store";
import { theme } from "../lib/theme";

export interface Lane {
  label: string;
  /** A class that sets the lane's colour. */
  style: string;
  link: string;
  values: number[];
}

export interface Buckets {
  /** When each starts, in seconds since 1970. */
  starts: number[];
  seconds: number;
}

const axisHeight = 26;

const toTime = (seconds: number) => new Date(seconds * 1000).toISOString();

function timeLabels(_plot: uPlot, ticks: number[], _axis: number, _space: number, step: number): string[] {
  const [from, to] = step < 60 ? [11, 19] : step < 3600 ? [11, 16] : step < 86400 ? [5, 16] : [0, 10];
  return ticks.map((tick) => dateTime(toTime(tick)).slice(from, to));
}

function zoom(plot: uPlot): void {
  const { left, width } = plot.select;
  if (width < 4) return;
  const [since, until] = [Math.floor(plot.posToVal(left, "x")), Math.ceil(plot.posToVal(left + width, "x"))];
  setParams({ since: toTime(since), until: toTime(until) });
}

function plotOptions(element: HTMLElement, { starts, seconds }: Buckets, withAxis: boolean): uPlot.Options {
  // A canvas cannot read CSS variables, so the element's own colours stand in for them.
  const { color, borderTopColor, caretColor, fontFamily } = getComputedStyle(element);
  const axis = { stroke: caretColor, font: `11px ${fontFamily}`, ticks: { show: false } };
  const grid = { stroke: borderTopColor, width: 1 };
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    padding: [10, 20, withAxis ? 0 : 4, 0],
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "Etc/UTC"),
    legend: { show: false },
    cursor: { y: false, points: { show: false }, sync: { key: "lanes" }, drag: { setScale: false } },
    scales: {
      x: { range: () => [starts[0] ?? 0, (starts.at(-1) ?? 0) + seconds] },
      y: { range: (_plot, _least, most) => [0, Math.max(most, 1)] },
    },
    axes: [
      { ...axis, grid, space: 96, size: withAxis ? axisHeight : 0, values: withAxis ? timeLabels : () => [] },
      {
        ...axis,
        grid,
        size: 44,
        splits: (_plot, _axis, _least, most) => [0, most],
        values: (_plot, ticks) => ticks.map((tick) => (tick ? compact(tick) : "")),
      },
    ],
    series: [
      {},
      {
        fill: color,
        width: 0,
        points: { show: false },
        paths: uPlot.paths.bars?.({ align: 1, size: [0.82, Infinity], radius: 0.15 }),
      },
    ],
  };
}

interface PlotProps {
  buckets: Buckets;
  values: number[];
  withAxis: boolean;
  onHover: (bucket: number | undefined) => void;
}

function Plot({ buckets, values, withAxis, onHover }: PlotProps) {
  const holder = useRef<HTMLDivElement>(null);
  const colours = useStore(theme);
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const hover = (plot: uPlot) => {
      const left = plot.cursor.left ?? -1;
      onHover(left < 0 ? undefined : buckets.starts.findLastIndex((start) => start <= plot.posToVal(left, "x")));
    };
    const options = { ...plotOptions(element, buckets, withAxis), hooks: { setSelect: [zoom], setCursor: [hover] } };
    const plot = new uPlot(options, [buckets.starts, values], element);
    const resizes = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: options.height }));
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      plot.destroy();
    };
  }, [buckets, values, withAxis, onHover, colours]);
  return <div class={withAxis ? "plot with-axis" : "plot"} ref={holder} />;
}

/** Bar charts over one time axis. Each has its own scale, or controllers' writes would flatten people's. */
export function Lanes({ buckets, lanes }: { buckets: Buckets; lanes: Lane[] }) {
  const [hovered, setHovered] = useState<number>();
  const start = buckets.starts[hovered ?? -1];
  const shown = ({ values }: Lane) => values[hovered ?? -1] ?? sum(values);
  return (
    <div class="lanes">
      {lanes.map((lane, index) => (
        <div class={`lane ${lane.style}`}>
          <a href={lane.link}>
            <span class="dot-label">{lane.label}</span>
            <strong>{count(shown(lane))}</strong>
          </a>
          <Plot buckets={buckets} values={lane.values} withAxis={index === lanes.length - 1} onHover={setHovered} />
        </div>
      ))}
      <span class="lanes-time muted">{start === undefined ? "Drag to zoom" : dateTime(toTime(start))}</span>
    </div>
  );
}
