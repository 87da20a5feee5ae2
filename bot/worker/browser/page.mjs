// What runs in the browser. The worker calls each export, and times are in milliseconds.

let ort, session, feeds, heap, deviceFault;
let hasDispatched = false;

// The runtime prints its profile, by a function that it looks up when it is imported.
const printed = [];
console.log = (line) => printed.push(line);

// The runtime makes its own memory, to share it among threads. Smaller ones only test for features.
WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct(Memory, [limits]) {
    const made = new Memory(limits);
    if (made.buffer.byteLength > (heap?.buffer.byteLength ?? 0)) heap = made;
    return made;
  },
});

export const now = () => performance.now();
export const usedGpu = () => hasDispatched;

export async function adapter() {
  const found = await navigator.gpu?.requestAdapter();
  return found ? described(found.info) : null;
}

export async function open({ entry, model, weights, threads, options }) {
  if (!crossOriginIsolated) throw new Error("The page is not cross-origin isolated.");
  const start = now();
  ort = await import(`./${entry}`);
  ort.env.wasm.numThreads = threads;
  ort.env.logLevel = "fatal";
  session = await ort.InferenceSession.create(model, { ...options, externalData: weights });
  const loadTime = now() - start;
  const device = options.executionProviders.includes("webgpu") && (await ort.env.webgpu.device);
  if (device) watch(device);
  return {
    loadTime,
    threads: ort.env.wasm.numThreads,
    inputs: session.inputMetadata,
    outputs: session.outputMetadata,
    adapter: device && described(device.adapterInfo),
  };
}

export async function feed(tensors) {
  feeds = {};
  for (const { name, type, shape, strings, file } of tensors) {
    const Elements = new ort.Tensor(type === "float16" ? "uint16" : type, []).data.constructor;
    const data = strings ?? new Elements(await (await fetch(file)).arrayBuffer());
    feeds[name] = new ort.Tensor(type, data, shape);
  }
}

// `run` returns once the outputs are back on the CPU.
export async function time(calls, repeats) {
  const spans = [];
  for (let call = 0; call < calls; call++) {
    const start = now();
    for (let repeat = 0; repeat < repeats; repeat++) await session.run(feeds);
    spans.push([start, now()]);
  }
  if (deviceFault) throw new Error(deviceFault);
  return spans;
}

export async function outputs() {
  const results = await session.run(feeds);
  const tensors = [];
  for (const name of session.outputNames) {
    const { type, dims: shape, data } = results[name];
    const file = `outputs/${tensors.length}`;
    if (type !== "string") await fetch(file, { method: "PUT", body: data });
    tensors.push(type === "string" ? { type, shape, strings: data } : { type, shape, file });
  }
  return tensors;
}

// The heap grows by a fifth at a time, so its size says less than the last word ever written.
export function heapPeak() {
  const words = new Uint32Array(heap.buffer);
  let end = words.length;
  while (end && !words[end - 1]) end--;
  return end * words.BYTES_PER_ELEMENT;
}

export function profile() {
  session.endProfiling();
  return printed.join("\n");
}

// WebGPU throws nothing: after a fault, calls skip their work and return early.
function watch(device) {
  const fail = ({ message }) => (deviceFault ??= `The WebGPU device failed: ${message}`);
  device.addEventListener("uncapturederror", ({ error }) => fail(error));
  device.lost.then(fail);
  // The first one proves that the device computes, and later ones are left as they are.
  const { prototype } = GPUComputePassEncoder;
  const dispatch = prototype.dispatchWorkgroups;
  prototype.dispatchWorkgroups = function (...sizes) {
    hasDispatched = true;
    prototype.dispatchWorkgroups = dispatch;
    return dispatch.apply(this, sizes);
  };
}

function described({ vendor, architecture, description, driver, type, isFallbackAdapter }) {
  return {
    name: description || `${vendor} ${architecture}`,
    driver: driver ?? "",
    isSoftware: Boolean(isFallbackAdapter) || type === "CPU",
  };
}
