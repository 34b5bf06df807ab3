import { type ReactNode, useState } from 'react';
import { reportError } from '../../store/toasts';
import { desktop } from '../../transport/desktop';
import { Button } from '../../ui/button';
import { Row } from '../../ui/layout';

// There the installer has put it on the PATH.
const ON_WINDOWS = navigator.userAgent.includes('Windows');

export function CommandRow(): ReactNode {
  const [folder, setFolder] = useState<string>();
  return (
    <Row title="Command line" note={folder && `Installed in ${folder}. Add that folder to your PATH if need be.`}>
      <div className="cluster">
        <code>gangway --help</code>
        {desktop && !ON_WINDOWS && !folder && (
          <Button onClick={() => desktop?.installCommand().then(setFolder, reportError)}>Install command</Button>
        )}
      </div>
    </Row>
  );
}
