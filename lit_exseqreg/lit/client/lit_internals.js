// Everything that we take from the private parts of LIT's client. No other file touches them.

const classOf = (tag) => customElements.get(tag);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

// LIT exports nothing, but each of its elements carries the services that it uses.
const main = create("documentation-module");
const pinned = create("documentation-module", {selectionServiceIndex: 1}).selectionService;
const {appState, selectionService: selection} = main;
const {settingsService, modulesService, statusService} = create("lit-app-toolbar");

/** A template for lit-html, which LIT bundles. Values go in as text, never as markup. */
export const html = (strings, ...values) => ({_$litType$: 1, strings, values});

/** The base of our elements. They render again when any of `lit` that they read changes. */
export const LitElement = Object.getPrototypeOf(classOf("lit-app"));

/** LIT's state: the models, the dataset, and the selected and pinned datapoints. */
export const lit = {
  get models() {
    return [...appState.currentModels];
  },
  get dataset() {
    return appState.currentDataset;
  },
  get datapoints() {
    return appState.currentInputData;
  },
  get selected() {
    return selection.primarySelectedInputData;
  },
  get pinned() {
    return pinned.primarySelectedInputData;
  },
  /** The dataset's fields that hold text, each with whether it is a list of words. */
  get textFields() {
    return Object.entries(appState.currentDatasetSpec)
      .filter(([, type]) => ["TextSegment", "Tokens"].includes(type.name))
      .map(([name, type]) => ({name, isList: type.name === "Tokens"}));
  },
  datasetsFor: (model) =>
    appState.metadata.models[model].datasets.filter(
      (name) => appState.metadata.datasets[name].size,
    ),
  generatorsFor: (model) =>
    appState.metadata.models[model].generators.map((name) => ({
      name,
      description: appState.metadata.generators[name].description,
    })),
  describeMetric: (group, name) => appState.metadata.metrics[group].metaSpec[name]?.description,
  emptyDatapoint: () => appState.makeEmptyDatapoint("typed"),
  add: (datapoints) => appState.commitNewDatapoints(datapoints),
  select: (id) => selection.selectIds([id]),
  pin(id) {
    pinned.selectIds(id ? [id] : []);
    appState.compareExamplesEnabled = Boolean(id);
  },
  /** Switches `models`, the `dataset` or both. */
  use: (settings) => settingsService.updateSettings(settings),
  useModelsNow(models) {
    appState.setCurrentModels(models);
    lit.use({});
  },
  showTab(side, name) {
    modulesService.selectedTabs[side] = name;
  },
  /** Calls `effect` whenever the value that `read` takes from this state changes. */
  watch: (read, effect) => main.react(read, effect),
};

/** Replaces a method with `wrapper(self, callOriginal, ...arguments)`. */
function wrap(owner, name, wrapper) {
  const original = owner[name];
  if (typeof original !== "function") throw new Error(`this version of LIT lacks ${name}`);
  Object.defineProperty(owner, name, {
    configurable: true,
    writable: true,
    value(...values) {
      return wrapper(this, original.bind(this), ...values);
    },
  });
}

/** Adds lifecycle callbacks, made by `controller(element)`, to every element with this tag. */
const extend = (tag, controller) =>
  classOf(tag).addInitializer((element) => element.addController(controller(element)));

function restyle(tag, rules) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  extend(tag, (element) => ({
    hostConnected: () => element.shadowRoot.adoptedStyleSheets.push(sheet),
  }));
}

/** Makes an element a module that a layout can name. It is told whether its tab is `visible`. */
export function defineModule(tag, title, elementClass) {
  let only;
  customElements.define(
    tag,
    Object.assign(elementClass, {
      title,
      infoMarkdown: "",
      numCols: 1,
      shouldDisplayModule: () => true,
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
 *
 * `beforeStart(model, dataset)` is awaited while the first dataset loads, and `onStart()` runs
 * before any module is shown. `storedIn(dataset)` gives datapoints to add to a dataset as it loads,
 * and `onAdd(datapoints)` hears of new ones. `adjust(settings)` may alter a switch of models or
 * dataset that the user asks for.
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
    updateSettings: {value: (settings) => lit.use(adjust(settings))},
  });
  for (const tag of ["lit-app-toolbar", "lit-global-settings"]) {
    extend(tag, (element) => ({
      hostConnected() {
        element.settingsService = adjusted;
      },
    }));
  }
}

/** Keeps `fragment()` in the page's address, which LIT rewrites whenever its own state changes. */
export function keepInAddress(fragment) {
  wrap(history, "replaceState", (self, replace, state, title, address) => {
    const url = new URL(address, location);
    // LIT writes only one added datapoint, and corrupts its spans. The fragment has them all.
    for (const key of [...url.searchParams.keys()]) {
      if (key.startsWith("data_")) url.searchParams.delete(key);
    }
    url.hash = fragment();
    replace(state, title, url);
  });
  appState.getBestURL = () => location.href;
}

/**
 * Patches LIT's Salience Maps. All its panes read and write one `settings` object; their requests
 * go through `request(datapoint, model, method, config, signal)`, one at a time.
 */
export function patchSalienceMaps({settings, request}) {
  const Salience = classOf("salience-map-module");
  const panes = new Set();
  // A pane does not notice when its model is replaced. Under another template, which lit-html knows
  // by the identity of its strings, it is made anew.
  const templates = {};
  const paneTemplate = Salience.template;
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
      let queue = Promise.resolve();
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
        tab.onkeydown = ({key}) => {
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
  restyle(
    "lit-app-statusbar",
    `
    :host { height: auto; }
    #at-bottom:not(:has(.error)) { display: none; }`,
  );
  restyle("salience-map-module", ".module-footer { flex-wrap: wrap; height: auto; }");
  wrap(statusService, "addError", (self, add, message, details, id) =>
    add(message === "Unknown error" ? `The request failed: ${details}` : message, details, id),
  );
  document.body.append(create("lit-app"));
}
