/**
 * The hosts that the usual package managers download from, by the name that an owner knows them by.
 * Not GitHub or a container registry, where anyone can put anything.
 */
export const REGISTRIES: Record<string, readonly string[]> = {
  npm: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  JSR: ['jsr.io', 'npm.jsr.io'],
  PyPI: ['pypi.org', 'files.pythonhosted.org'],
  'crates.io': ['index.crates.io', 'static.crates.io'],
  Go: ['proxy.golang.org', 'sum.golang.org'],
  RubyGems: ['rubygems.org', 'index.rubygems.org'],
  Maven: ['repo.maven.apache.org', 'repo1.maven.org'],
  Gradle: ['plugins.gradle.org', 'plugins-artifacts.gradle.org'],
  NuGet: ['api.nuget.org'],
  Hex: ['repo.hex.pm', 'builds.hex.pm'],
};

export const REGISTRY_HOSTS: readonly string[] = Object.values(REGISTRIES).flat();

export const REGISTRY_NAMES = Object.keys(REGISTRIES).join(', ');
