export { extractColumnLineage, extractLineage } from "./lineage/extract";
