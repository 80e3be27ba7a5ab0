// Node's half of check_shaders.py. It reads kernels as JSON, and writes Tint's objections to each.
import { json } from "node:stream/consumers";

const { create, globals } = await import(process.argv[2]);
// A global, since Dawn shuts down if this object is collected.
globalThis.gpu = create(["backend=null"]);
// A device that asks for no limits gets the portable ones, as Flotsam's own does.
const device = await (await gpu.requestAdapter()).requestDevice();

function layoutOf(written) {
  const buffers = [
    { type: "uniform", hasDynamicOffset: true },
    ...written.map((isWritten) => ({ type: isWritten ? "storage" : "read-only-storage" })),
  ];
  const visibility = globals.GPUShaderStage.COMPUTE;
  const entries = buffers.map((buffer, binding) => ({ binding, visibility, buffer }));
  const bindGroupLayouts = [device.createBindGroupLayout({ entries })];
  return device.createPipelineLayout({ bindGroupLayouts });
}

const faults = {};
for (const [name, { code, written }] of Object.entries(await json(process.stdin))) {
  device.pushErrorScope("validation");
  device.pushErrorScope("internal");
  const module = device.createShaderModule({ code });
  device.createComputePipeline({ layout: layoutOf(written), compute: { module } });
  const errors = [await device.popErrorScope(), await device.popErrorScope()];
  const { messages } = await module.getCompilationInfo();
  const warnings = messages.filter((each) => each.type === "warning");
  faults[name] = [...errors.filter(Boolean), ...warnings].map((each) => each.message).join("\n");
}
// Dawn would keep Node running.
process.stdout.write(JSON.stringify(faults), () => process.exit(0));
