import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { shortMoment } from '../format.js';
import { Card } from '../ui/page.js';

/** A layer of a chart: its name, its colour's class, and its value at a point. */
export type Layer<Point> = [name: string, tone: string, value: (point: Point) => number | null];

interface Props<Point> {
  title: string;
  points: Point[];
  /** Each is drawn over the one before, so the largest comes first. */
  layers: Layer<Point>[];
  format(value: number): string;
}

/** Bars over time. Pointing at one, or the arrow keys, give its values. */
export function Chart<Point extends { at: number }>({ title, points, layers, format }: Props<Point>): VNode {
  const [at, setAt] = useState<number>();
  const peak = Math.max(...points.flatMap((point) => layers.map(([, , value]) => value(point) ?? 0)));
  const pointed = at === undefined ? undefined : points[at];
  const reading = (point: Point, [name, , value]: Layer<Point>): string => {
    const amount = value(point);
    return `${name} ${amount === null ? '–' : format(amount)}`;
  };

  const legend = layers.map((layer) => (
    <span key={layer[0]} class={`key ${layer[1]}`}>
      {pointed ? reading(pointed, layer) : layer[0]}
    </span>
  ));
  return (
    <Card title={title} tools={legend} class="chart">
      <div class="plot">
        <span class="peak">{format(peak)}</span>
        {points.map((point, index) => (
          <div key={point.at} class={index === at ? 'pointed' : ''}>
            {layers.map(([name, tone, value]) => (
              <span key={name} class={tone} style={{ height: `${(100 * (value(point) ?? 0)) / (peak || 1)}%` }} />
            ))}
          </div>
        ))}
        <input
          type="range"
          aria-label={title}
          aria-valuetext={
            pointed && [shortMoment(pointed.at), ...layers.map((each) => reading(pointed, each))].join(', ')
          }
          max={points.length - 1}
          value={at ?? points.length - 1}
          onInput={(event) => setAt(event.currentTarget.valueAsNumber)}
          onPointerMove={({ offsetX, currentTarget }) =>
            setAt(Math.floor((offsetX / currentTarget.clientWidth) * points.length))
          }
          onPointerLeave={() => setAt(undefined)}
          onFocus={(event) => setAt(event.currentTarget.valueAsNumber)}
          onBlur={() => setAt(undefined)}
        />
      </div>
      <div class="axis">
        {(pointed ? [pointed] : [points[0], points.at(-1)]).map(
          (point) => point && <span key={point.at}>{shortMoment(point.at)}</span>,
        )}
      </div>
    </Card>
  );
}
