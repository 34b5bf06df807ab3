# Puts the `gangway` command on the user's PATH, or takes it off. NSIS itself would cut a long PATH short.
param([switch] $Remove)

$bin = Join-Path $PSScriptRoot 'bin'
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
# Read and written unexpanded, so that entries such as %USERPROFILE%\bin stay as they are.
$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ -and $_ -ne $bin })
if (-not $Remove) { $entries += $bin }
$key.SetValue('Path', ($entries -join ';'), 'ExpandString')
