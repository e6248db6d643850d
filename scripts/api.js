// Compares the public types in dist/ with their snapshot, or with --update rewrites the snapshot.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const FOLDER = resolve(".cache/api");
const update = process.argv.includes("--update");

// One report for all entry points, so that a type which they share stands in it once.
const namespaces = Object.entries(JSON.parse(readFileSync("package.json", "utf8")).exports)
  .filter(([path]) => !path.endsWith(".json"))
  .map(([path, target]) => {
    const name = `rollroom${path.slice(1).replace(/\W/g, "_")}`;
    return `export * as ${name} from "../../${target.default ?? target}";\n`;
  });
mkdirSync(FOLDER, { recursive: true });
writeFileSync(`${FOLDER}/index.d.ts`, namespaces.join(""));

const compilerOptions = {
  strict: true,
  target: "es2022",
  module: "nodenext",
  types: [],
  skipDefaultLibCheck: true,
};
const config = ExtractorConfig.prepare({
  packageJsonFullPath: resolve("package.json"),
  configObject: {
    projectFolder: resolve(),
    mainEntryPointFilePath: `${FOLDER}/index.d.ts`,
    newlineKind: "lf",
    compiler: { overrideTsconfig: { compilerOptions, files: [`${FOLDER}/index.d.ts`] } },
    apiReport: {
      enabled: true,
      reportFileName: "rollroom",
      reportFolder: resolve("test/kept"),
      reportTempFolder: FOLDER,
      // A type that users cannot name is still a part of those that they can.
      includeForgottenExports: true,
    },
    tsdocMetadata: { enabled: false },
    messages: { compilerMessageReporting: { default: { logLevel: "error" } } },
  },
});
const { errorCount, apiReportChanged } = Extractor.invoke(config, {
  localBuild: update,
  printApiReportDiff: !update,
});
const differs = apiReportChanged && !update;
if (differs) console.error("The public types changed. If that is meant: npm run api -- --update");
process.exitCode = errorCount || differs ? 1 : 0;
