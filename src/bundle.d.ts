/** The folder that holds the built programs. The build and the test runner each fill it in. */
declare const BUNDLE_DIRECTORY: string;
declare const PACKAGE_VERSION: string;
