// Runs in every document of a Tab, before the page's own scripts. See tab.py.
(() => {
  const MARK = "data-aggregator-mark";
  const DISABLED = /(^|[-_]|aspNet)disabled?$/i;
  const LONGEST_CHAIN = 20;
  const { setTimeout: startTimer, clearTimeout: stopTimer } = window;

  const known = new WeakSet();
  const added = new Set();
  const changed = new Set();
  let latestAdded = [];
  let changedAt = performance.now();
  let isUnread = true;

  function note(records) {
    for (const { type, target, addedNodes } of records) {
      isUnread = true;
      if (type === "attributes") continue;
      changedAt = performance.now();
      changed.add(type === "childList" ? target : target.parentNode);
      addedNodes.forEach((node) => added.add(node));
    }
  }
  const observer = new MutationObserver(note);
  observer.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["class", "hidden", "href", "src"],
  });

  // The timers that the last click or scroll set off, directly or through one another.
  const timers = new Map();
  let action = 0;
  let running = null;
  window.setTimeout = (callback, delay, ...values) => {
    if (typeof callback !== "function") return startTimer(callback, delay);
    const timer = { action: running?.action ?? action, depth: (running?.depth ?? 0) + 1 };
    const id = startTimer(() => {
      timers.delete(id);
      running = timer;
      try {
        callback.apply(window, values);
      } finally {
        running = null;
      }
    }, delay);
    if (timer.action === action && timer.depth <= LONGEST_CHAIN) timers.set(id, Number(delay) || 0);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    stopTimer(id);
  };

  function beginAction() {
    action += 1;
    timers.clear();
    changedAt = performance.now();
  }

  const nextFrame = () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => startTimer(resolve));
      startTimer(resolve, 200);
    });

  function matches(xpath) {
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  }

  function stateOf(button) {
    if (!button.checkVisibility({ visibilityProperty: true, checkVisibilityCSS: true })) {
      return "hidden";
    }
    const parent = button.parentElement ?? button;
    const takesNoClicks = (element) => getComputedStyle(element).pointerEvents === "none";
    const isDisabled =
      button.closest(":disabled, [disabled], [aria-disabled=true]") ||
      [...button.classList, ...parent.classList].some((name) => DISABLED.test(name)) ||
      (takesNoClicks(button) && !takesNoClicks(document.body)); // a dialog may lock the whole page
    return isDisabled ? "disabled" : "live";
  }

  let scrolled = null;
  const hasRoom = (box) => box.scrollHeight - box.clientHeight - box.scrollTop > 1;
  const innerBoxes = () =>
    [...document.querySelectorAll("body, body *")].filter(
      (box) => box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY),
    );

  function scrollOneScreen(box) {
    if (!box?.isConnected || !hasRoom(box)) return false;
    const before = box.scrollTop;
    // Less than a screen, since a list may hold only the rows that are in view.
    box.scrollBy({ top: 0.8 * Math.min(box.clientHeight, innerHeight), behavior: "instant" });
    if (box.scrollTop <= before) return false;
    if (box !== document.scrollingElement && latestAdded.some((one) => box.contains(one))) {
      box.scrollIntoView({ block: "nearest", behavior: "instant" });
    }
    scrolled = box;
    return true;
  }

  const tab = {
    activity: (longestTimer) => ({
      isUnread,
      isWaiting: [...timers.values()].some((delay) => delay <= longestTimer * 1000),
      isLoading: document.readyState === "loading",
      quietSeconds: (performance.now() - changedAt) / 1000,
    }),

    textLength: () => document.body?.innerText.length ?? 0,

    read(most) {
      const fresh = [];
      for (const root of [...added].filter((node) => node instanceof Element && node.isConnected)) {
        for (const element of [root, ...root.querySelectorAll("*")]) {
          if (!known.has(element)) fresh.push(element);
          known.add(element);
        }
      }
      const old = [...changed].filter((node) => node instanceof Element);
      old.forEach((element) => element.setAttribute(MARK, "changed"));
      fresh.forEach((element) => element.setAttribute(MARK, "added"));
      const markup = document.documentElement?.outerHTML ?? "";
      [...old, ...fresh].forEach((element) => element.removeAttribute(MARK));
      if (fresh.length) latestAdded = fresh;
      added.clear();
      changed.clear();
      isUnread = false;
      return markup.length > most ? null : markup;
    },

    buttonState(xpath) {
      const states = matches(xpath).map(stateOf);
      return ["live", "disabled", "hidden"].find((state) => states.includes(state)) ?? "gone";
    },

    buttonLabel(xpath) {
      const button = matches(xpath).find((one) => stateOf(one) === "live");
      return button?.innerText || button?.value || "";
    },

    // Events go straight to the button, so that no overlay is in their way.
    click(xpath) {
      const button = matches(xpath).find((one) => stateOf(one) === "live");
      if (!button) return;
      beginAction();
      const controls = "a, button, input";
      const inner = button.closest(controls) ? [] : button.querySelectorAll(controls);
      const target = inner.length === 1 ? inner[0] : button;
      target.closest("a[target=_blank]")?.removeAttribute("target");
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
        target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, view: window }));
      }
    },

    async scroll() {
      beginAction();
      const moved =
        [scrolled, document.scrollingElement].some(scrollOneScreen) ||
        innerBoxes().some(scrollOneScreen);
      if (!moved) {
        // A list that is too short to scroll may still be waiting for it.
        for (const box of [document, ...innerBoxes()]) {
          box.dispatchEvent(new Event("scroll", { bubbles: box === document }));
        }
      }
      await nextFrame();
      await nextFrame();
      return moved;
    },
  };
  Object.defineProperty(window, "aggregatorTab", { value: tab });
})();
