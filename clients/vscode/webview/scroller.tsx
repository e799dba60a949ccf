// The thread's rows. Only a window of them is on the page, so a long thread costs no more than a short one.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./parts";
import { RowView } from "./rows";
import type { Row } from "./transcript";

const WINDOW_ROWS = 200;
const STEP_ROWS = 50;
const NEAR_PIXELS = 500;
const AT_END_PIXELS = 8;

interface Props {
  rows: Row[];
  /** Absent once the oldest item is loaded. */
  loadOlder?: () => void;
  /** The reader is taken to the end whenever this changes. */
  jumps: number;
  isAsking: boolean;
  /** What follows the newest row. */
  children: ComponentChildren;
}

export function Scroller({ rows, loadOlder, jumps, isAsking, children }: Props) {
  const view = useRef<HTMLDivElement>(null);
  /** The first row shown while the reader is away from the end. Without one the window follows the newest. */
  const [firstKey, setFirstKey] = useState<number>();
  const memory = useRef({
    top: 0,
    following: true,
    anchors: [] as { row: HTMLElement; offset: number }[],
  }).current;

  const newest = Math.max(0, rows.length - WINDOW_ROWS);
  const start =
    firstKey === undefined
      ? newest
      : Math.max(
          0,
          rows.findLastIndex(({ key }) => key <= firstKey),
        );
  const reachesEnd = start >= newest;

  const follow = () => {
    memory.following = true;
    setFirstKey(undefined);
  };

  /** Keeps what the reader sees in place while rows come, go and grow around it. */
  const settle = () => {
    const element = view.current;
    if (!element) return;
    const anchor = memory.anchors.find(({ row }) => row.isConnected);
    if (memory.following) element.scrollTop = element.scrollHeight;
    else if (anchor) element.scrollTop += anchor.row.offsetTop - anchor.offset;
    remember(element);
  };

  const remember = (element: HTMLElement) => {
    memory.top = element.scrollTop;
    // Several, since a run of tool calls is drawn anew when an older page extends it.
    memory.anchors = [...element.querySelectorAll<HTMLElement>(".rows > .row")]
      .filter((row) => row.offsetTop + row.offsetHeight > element.scrollTop)
      .slice(0, 3)
      .map((row) => ({ row, offset: row.offsetTop }));
  };

  const moveWindow = (element: HTMLElement) => {
    const below = element.scrollHeight - element.scrollTop - element.clientHeight;
    const startAt = (index: number) => setFirstKey(rows[Math.max(0, index)]?.key);
    if (element.scrollTop < NEAR_PIXELS) {
      if (start === 0) loadOlder?.();
      else if (!memory.following) startAt(start - STEP_ROWS);
    } else if (below < NEAR_PIXELS && !reachesEnd) {
      startAt(Math.min(start + STEP_ROWS, newest));
    }
  };

  const leaveEnd = () => {
    if (!memory.following) return;
    memory.following = false;
    setFirstKey(rows[start]?.key);
  };

  const onScroll = ({ currentTarget: element }: { currentTarget: HTMLElement }) => {
    const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < AT_END_PIXELS;
    if (atEnd && reachesEnd) follow();
    else if (element.scrollTop < memory.top) leaveEnd();
    remember(element);
    moveWindow(element);
  };

  /** A fold that the reader opens must stay under the pointer, though the page grows. */
  const onClick = ({ target }: Event) => {
    const element = view.current;
    const fold = (target as Element).closest("summary")?.parentElement as HTMLDetailsElement | undefined;
    if (element && fold && !fold.open && element.scrollTop > 0 && !(target as Element).closest("button"))
      leaveEnd();
  };

  useLayoutEffect(follow, [jumps]);
  useLayoutEffect(() => {
    settle();
    if (view.current?.clientHeight) moveWindow(view.current);
  });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(settle);
    for (const element of [view.current, view.current?.firstElementChild])
      if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return (
    <main>
      <section class="scroller" ref={view} aria-label="Thread" onScroll={onScroll} onClickCapture={onClick}>
        <div class="rows">
          {(loadOlder || start > 0) && <div class="note">Loading earlier messages…</div>}
          {rows.slice(start, start + WINDOW_ROWS).map((row) => (
            <RowView key={row.key} row={row} />
          ))}
          <div class="ending" hidden={!reachesEnd}>
            {children}
          </div>
        </div>
      </section>
      {firstKey !== undefined && (
        <button type="button" class="latest" onClick={follow}>
          <Icon name="arrow-down" /> {isAsking ? "Needs you" : "Latest"}
        </button>
      )}
    </main>
  );
}
