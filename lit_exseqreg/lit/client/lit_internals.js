// Everything that we take from the private parts of LIT's client. No other file touches them.

/** @import {Datapoint, SalienceRow} from "./types.js" */
/** @typedef {any} Private A part of LIT, which publishes no types for them. */

/**
 * Checks that a part of LIT has the members that we use, so that fallback.js can act at once.
 * @type {(part: Private, names: string) => Private}
 */
function having(part, names) {
  const missing = names.split(" ").find((name) => !(name in Object(part)));
  if (missing) throw new Error(`this version of LIT lacks ${missing}`);
  return part;
}

/** @type {(tag: string) => Private} */
function classOf(tag) {
  if (!customElements.get(tag)) throw new Error(`this version of LIT lacks ${tag}`);
  return customElements.get(tag);
}

/** @type {(tag: string, properties?: object) => Private} */
const create = (tag, properties) => Object.assign(new (classOf(tag))(), properties);

// LIT exports nothing, but each of its elements carries the services that it uses.
const main = having(create("documentation-module"), "appState selectionService apiService react");
const toolbar = having(create("lit-app-toolbar"), "settingsService modulesService statusService");
const pinned = create("documentation-module", {selectionServiceIndex: 1}).selectionService;
const selection = having(main.selectionService, "primarySelectedInputData selectIds");
const settingsService = having(toolbar.settingsService, "updateSettings");
const modulesService = having(toolbar.modulesService, "selectedTabs declaredLayout");
const appState = having(
  main.appState,
  "currentModels currentDataset currentInputData currentDatasetSpec inputData initialized layout " +
    "makeEmptyDatapoint commitNewDatapoints compareExamplesEnabled setCurrentModels getBestURL",
);

/**
 * A template for lit-html, which LIT bundles. Values go in as text, never as markup.
 * @type {(strings: TemplateStringsArray, ...values: unknown[]) => object}
 */
export const html = (strings, ...values) => ({_$litType$: 1, strings, values});

/**
 * The base of our elements. They render again when any of `lit` that they read changes.
 * @type {new () => HTMLElement & {
 *   shadowRoot: ShadowRoot, updateComplete: Promise<void>, requestUpdate(): void,
 *   connectedCallback(): void,
 * }}
 */
export const LitElement = Object.getPrototypeOf(classOf("lit-app"));

/** LIT's state: the models, the dataset, and the selected and pinned datapoints. */
export const lit = {
  /** @returns {string[]} */
  get models() {
    return [...appState.currentModels];
  },
  /** @returns {string} */
  get dataset() {
    return appState.currentDataset;
  },
  /** @returns {Datapoint[]} */
  get datapoints() {
    return appState.currentInputData;
  },
  /** @returns {Datapoint | undefined} */
  get selected() {
    return selection.primarySelectedInputData ?? undefined;
  },
  /** @returns {Datapoint | undefined} */
  get pinned() {
    return pinned.primarySelectedInputData ?? undefined;
  },
  /** The dataset's fields that hold text, each with whether it is a list of words. */
  get textFields() {
    return Object.entries(appState.currentDatasetSpec)
      .filter(([, type]) => ["TextSegment", "Tokens"].includes(type.name))
      .map(([name, type]) => ({name, isList: type.name === "Tokens"}));
  },
  /** @type {(model: string) => string[]} */
  datasetsFor: (model) =>
    appState.metadata.models[model].datasets.filter(
      (/** @type {string} */ name) => appState.metadata.datasets[name].size,
    ),
  /** @type {(model: string) => {name: string, description: string}[]} */
  generatorsFor: (model) =>
    appState.metadata.models[model].generators.map((/** @type {string} */ name) => ({
      name,
      description: appState.metadata.generators[name].description,
    })),
  /** @type {(group: string, name: string) => string | undefined} */
  describeMetric: (group, name) => appState.metadata.metrics[group].metaSpec[name]?.description,
  /** @returns {Datapoint} */
  emptyDatapoint: () => appState.makeEmptyDatapoint("typed"),
  /** @type {(datapoints: Datapoint[]) => void} */
  add: (datapoints) => appState.commitNewDatapoints(datapoints),
  /** @type {(id: string) => void} */
  select: (id) => selection.selectIds([id]),
  /** @param {string | null | undefined} id */
  pin(id) {
    pinned.selectIds(id ? [id] : []);
    appState.compareExamplesEnabled = Boolean(id);
  },
  /** @type {(settings: {models?: string[], dataset?: string}) => Promise<void>} */
  use: (settings) => settingsService.updateSettings(settings),
  /** @param {string[]} models */
  useModelsNow(models) {
    appState.setCurrentModels(models);
    lit.use({});
  },
  /** @param {string} side @param {string | null} name */
  showTab(side, name) {
    modulesService.selectedTabs[side] = name;
  },
  /** Shows what LIT once wrote into the page's address. @param {URLSearchParams} address */
  goTo(address) {
    const [id, models] = [address.get("primary"), address.get("models")];
    if (address.get("dataset") !== lit.dataset || models !== String(lit.models)) {
      return location.replace(`?${address}${location.hash}`);
    }
    lit.pin(address.get("pinned"));
    if (id) lit.select(id);
    lit.showTab("left", address.get("left_tab"));
  },
  /**
   * Calls `effect` whenever the value that `read` takes from this state changes.
   * @type {<T>(read: () => T, effect: (value: T) => void) => void}
   */
  watch: (read, effect) => main.react(read, effect),
};

/**
 * Replaces a method with a wrapper, which is given the object, the original and the arguments.
 * @param {Private} owner
 * @param {string} name
 * @param {(self: Private, original: Function, ...values: Private[]) => unknown} wrapper
 */
function wrap(owner, name, wrapper) {
  const original = having(owner, name)[name];
  Object.defineProperty(owner, name, {
    configurable: true,
    writable: true,
    /** @param {unknown[]} values */
    value(...values) {
      return wrapper(this, original.bind(this), ...values);
    },
  });
}

/**
 * Adds lifecycle callbacks, made by `controller`, to every element with this tag.
 * @type {(tag: string, controller: (element: Private) => object) => void}
 */
const extend = (tag, controller) =>
  classOf(tag).addInitializer((/** @type {Private} */ one) => one.addController(controller(one)));

/** @param {string} tag @param {string} rules */
function restyle(tag, rules) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  extend(tag, (element) => ({
    hostConnected: () => element.shadowRoot.adoptedStyleSheets.push(sheet),
  }));
}

/**
 * Makes an element a module that a layout can name. It is told whether its tab is `visible`.
 * @param {string} tag @param {string} title @param {CustomElementConstructor} elementClass
 */
export function defineModule(tag, title, elementClass) {
  /** @type {Private} */
  let only;
  customElements.define(
    tag,
    Object.assign(elementClass, {
      title,
      infoMarkdown: "",
      numCols: 1,
      shouldDisplayModule: () => true,
      /** @param {string} model @param {number} selectionIndex @param {number} shouldReact */
      template(model, selectionIndex, shouldReact) {
        only ??= create(tag);
        only.visible = Boolean(shouldReact);
        only.requestUpdate();
        return only;
      },
    }),
  );
}

/**
 * Hooks into LIT's life cycle.
 * @param {object} hooks
 * @param {(model: string, dataset: string) => Promise<void>} hooks.beforeStart Is awaited while
 *   the first dataset loads.
 * @param {() => void} hooks.onStart Runs before any module is shown.
 * @param {(dataset: string) => Datapoint[]} hooks.storedIn What to add to a dataset as it loads.
 * @param {(datapoints: Datapoint[]) => void} hooks.onAdd
 * @param {(settings: object) => object} hooks.adjust May alter a switch of models or dataset.
 */
export function addHooks({beforeStart, onStart, storedIn, onAdd, adjust}) {
  wrap(appState, "loadDataset", async (self, load, dataset) => {
    await Promise.all([load(dataset), appState.initialized || beforeStart(lit.models[0], dataset)]);
    for (const one of storedIn(dataset)) appState.inputData.get(dataset).set(one.id, one);
    // LIT reads the layout's settings before it has stored them, and never again.
    modulesService.declaredLayout = appState.layout;
  });
  lit.watch(() => appState.initialized, onStart);
  appState.addNewDatapointsCallback(onAdd);
  // LIT leaves a datapoint of the old dataset pinned.
  lit.watch(
    () => lit.dataset,
    (dataset) => {
      if (!appState.inputData.get(dataset).has(pinned.primarySelectedId)) lit.pin(null);
    },
  );
  // The toolbar's calls to `updateSettings` cannot be wrapped, as MobX freezes its actions.
  const adjusted = Object.create(settingsService, {
    updateSettings: {value: (/** @type {object} */ settings) => lit.use(adjust(settings))},
  });
  for (const tag of ["lit-app-toolbar", "lit-global-settings"]) {
    extend(tag, (element) => ({
      hostConnected() {
        element.settingsService = adjusted;
      },
    }));
  }
}

/**
 * Keeps our state in the history's entry and in the address, which LIT rewrites with its own.
 * @param {() => {page: string | undefined, fragment: string}} current
 */
export function keepInAddress(current) {
  wrap(history, "replaceState", (self, replace, state, title, address) => {
    const {page, fragment} = current();
    const url = new URL(address, location.href);
    // LIT writes only one added datapoint, and corrupts its spans. The fragment has them all.
    for (const key of [...url.searchParams.keys()]) {
      if (key.startsWith("data_")) url.searchParams.delete(key);
    }
    url.hash = fragment;
    replace({page}, title, url);
  });
  appState.getBestURL = () => location.href;
}

/**
 * Patches LIT's Salience Maps.
 * @param {object} patches
 * @param {object} patches.settings What all its panes read and write, by method.
 * @param {(method: string) => object | undefined} patches.settings.get
 * @param {(method: string, chosen: Record<string, unknown>) => void} patches.settings.set
 * @param {Set<() => void>} patches.settings.listeners
 * @param {(datapoint: Datapoint, model: string, method: string, config: object, signal: AbortSignal)
 *   => Promise<unknown>} patches.request Gets a method's rows. A pane makes one call at a time.
 * @param {(datapoint: Datapoint | undefined, results: Record<string, SalienceRow>[]) => unknown}
 *   patches.note What to show below the open methods' rows.
 */
export function patchSalienceMaps({settings, request, note}) {
  const Salience = classOf("salience-map-module");
  const panes = new Set();
  // A pane does not notice when its model is replaced. Under another template, which lit-html knows
  // by the identity of its strings, it is made anew.
  /** @type {Record<string, TemplateStringsArray>} */
  const templates = {};
  const paneTemplate = Salience.template;
  /** @type {(model: string, selectionIndex: number, shouldReact: number) => object} */
  Salience.template = (model, selectionIndex, shouldReact) => {
    const {strings, values} = paneTemplate(model, selectionIndex, shouldReact);
    const own = (templates[`${selectionIndex} ${model}`] ??= Object.assign([...strings], {
      raw: strings.raw,
    }));
    return html(own, ...values);
  };
  Salience.duplicateAsRow = true;
  extend("salience-map-module", (pane) => ({
    hostConnected() {
      const running = new Map();
      /** @type {Promise<unknown>} */
      let queue = Promise.resolve();
      /** @type {(...values: Private[]) => Promise<unknown>} */
      const getInterpretations = ([datapoint], model, dataset, method, config) => {
        running.get(method)?.abort();
        const {signal} = running.set(method, new AbortController()).get(method);
        return (queue = queue.then(() => request(datapoint, model, method, config, signal)));
      };
      pane.stop = () => running.forEach((controller) => controller.abort());
      pane.apiService = Object.create(main.apiService, {
        getInterpretations: {value: getInterpretations},
      });
      // LIT would grey out the whole pane until the slowest method is done.
      Object.defineProperty(pane, "setIsLoading", {get: () => () => {}, set() {}});
      panes.add(pane);
    },
    hostDisconnected() {
      pane.stop();
      panes.delete(pane);
    },
  }));
  wrap(Salience.prototype, "runInterpreter", (pane, run, method) => {
    pane.state[method].config = settings.get(method);
    return run(method);
  });
  wrap(Salience.prototype, "controlsApplyCallback", (self, apply, {detail}) => {
    settings.set(detail.name, {...detail.settings});
    for (const pane of panes) {
      if (!pane.state[detail.name]) continue;
      if (pane.state[detail.name].autorun) pane.runInterpreter(detail.name);
      else pane.state[detail.name].autorun = true;
    }
  });
  wrap(Salience.prototype, "renderFooter", (pane, render) => {
    const results = Object.values(pane.state).flatMap((one) => (one.autorun ? [one.salience] : []));
    return html`<div class="meanings">${note(pane.currentData, results)}</div>${render()}`;
  });
  restyle(
    "salience-map-module",
    `
    .module-footer { flex-wrap: wrap; height: auto; }
    .method-results { padding: 0 4px; }
    .tokens-group { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; padding: 0; }
    .tokens-group-title { margin: 0; }
    .meanings { max-height: 54px; padding: 2px 8px; flex: none; overflow: auto; font-size: 12px; }
    .meanings span { margin-right: 8px; white-space: nowrap; }`,
  );
  restyle("expansion-panel", ".expansion-header { height: 20px; }");
  // Made anew on each render, the controls would forget what was chosen but go on showing it.
  wrap(
    Salience.prototype,
    "renderMethodControls",
    (pane, render, method) => ((pane.controls ??= {})[method] ??= render(method)),
  );
  extend("lit-interpreter-controls", (controls) => {
    const show = () => {
      const chosen = (controls.settings = {
        ...controls.defaultSettings,
        ...settings.get(controls.name),
      });
      const holders = controls.shadowRoot.querySelectorAll(".control-holder");
      Object.entries(controls.spec).forEach(([name, {vocab}], at) => {
        const input = holders[at].querySelector("select, input");
        if (input) input.value = vocab ? vocab.indexOf(chosen[name]) : chosen[name];
      });
    };
    return {
      hostConnected() {
        controls.updateComplete.then(show);
        settings.listeners.add(show);
      },
      hostDisconnected: () => settings.listeners.delete(show),
    };
  });
}

/** Fits LIT's frame to a small screen or a notebook's cell and to the keyboard, and shows it. */
export function start() {
  extend("lit-modules", (modules) => ({
    hostUpdated() {
      for (const tab of modules.shadowRoot.querySelectorAll(".tab")) {
        Object.assign(tab, {tabIndex: 0, role: "tab", ariaSelected: tab.matches(".selected")});
        tab.onkeydown = (/** @type {KeyboardEvent} */ {key}) => {
          if (key === "Enter" || key === " ") tab.click();
        };
      }
    },
  }));
  restyle(
    "lit-modules",
    `
    .outer-container { min-width: 0; padding: 6px 8px 0; box-sizing: border-box; }
    #left-column { max-width: min(80%, 100% - 370px); }
    .expander { width: 8px !important; }
    .components-group-holder { padding: 0 0 6px; }
    .tab { padding: 4px 8px; font-size: 13px; }
    lit-widget-group:only-of-type { flex: 1; min-width: 0; }`,
  );
  // The title of a tab's only module would repeat the tab's. In other layouts modules share a tab.
  restyle(
    "lit-widget-group",
    `
    :host(:only-of-type) .header { display: none; }
    :host(:only-of-type) .holder { height: 100%; }`,
  );
  // LIT's tour describes a layout that this page does not have.
  wrap(classOf("lit-documentation").prototype, "render", () => "");
  restyle(
    "lit-app-toolbar",
    `
    .icon-margin, #title-group .subtitle { display: none; }
    .headline-button:focus-visible { outline: 2px solid white; }`,
  );
  restyle("lit-app-statusbar", ":host { height: auto; } #at-bottom:not(:has(.error)) { display: none; }");
  wrap(toolbar.statusService, "addError", (self, add, message, details, id) =>
    add(message === "Unknown error" ? `The request failed: ${details}` : message, details, id),
  );
  document.body.append(create("lit-app"));
}
