import { useEffect, useState } from 'react';
import { useConnection } from '../../store/host';
import { useQuery } from '../../store/use-query';

const REFRESH_MS = 300;

function revisionNow(): number | undefined {
  return useConnection.getState().state?.office.revision;
}

/** Loads again as the worker changes, which a busy one does far more often than anyone can read. */
export function useOfficeQuery<Value>(load: () => Promise<Value>): Value | undefined {
  const [revision, setRevision] = useState(revisionNow);
  useEffect(() => {
    const timer = setInterval(() => setRevision(revisionNow()), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return useQuery(load, revision);
}
