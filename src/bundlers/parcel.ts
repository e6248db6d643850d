// The transform as a transformer for Parcel, which .parcelrc names by its path: do not move it.
import { transform } from "./transform.ts";

interface Asset {
  readonly filePath: string;
  getCode(): Promise<string>;
  setCode(code: string): void;
}

const transformer: object = {
  // This is all that Parcel's `Transformer` class sets, so Parcel need not be a dependency.
  [Symbol.for("parcel-plugin-config")]: {
    async transform({ asset }: { asset: Asset }): Promise<Asset[]> {
      const result = transform(await asset.getCode(), asset.filePath);
      // Each line stays where it was, so Parcel's own map is right but for some columns.
      if (result) asset.setCode(result.code);
      return [asset];
    },
  },
};
export default transformer;
